package disk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

// An observation is one question to the file system, and its answer.
type observation struct {
	question     question
	path, answer string
}

type question byte

const (
	askStat question = iota
	askLstat
	// askFresh is a stat through an open file, as its reader made.
	askFresh
	askEntries
	// askContent is needed only until the file's stamp is a tick old.
	askContent
)

// A Trace notes all that this process reads through this package, from any goroutine.
type Trace struct {
	mu      sync.Mutex
	seen    []observation
	tick    time.Duration
	spoiled bool
}

var tracing atomic.Pointer[Trace]

// BeginTrace gives a spoiled trace while another is being taken. The caller calls [Trace.End] or [Trace.Spoil].
func BeginTrace() *Trace {
	t := &Trace{}
	t.spoiled = !tracing.CompareAndSwap(nil, t)
	return t
}

// Spoil stops a trace, and drops it.
func (t *Trace) Spoil() {
	tracing.CompareAndSwap(t, nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen, t.spoiled = nil, true
}

// End reports false if something was read that cannot be checked again.
func (t *Trace) End() (_ Observations, whole bool) {
	tracing.CompareAndSwap(t, nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	slices.SortFunc(t.seen, func(a, b observation) int {
		return cmp.Or(cmp.Compare(a.question, b.question), strings.Compare(a.path, b.path), strings.Compare(a.answer, b.answer))
	})
	return Observations{slices.Compact(t.seen), time.Now().Add(t.tick)}, !t.spoiled
}

func (t *Trace) add(q question, path, answer string, tick time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.spoiled {
		t.seen, t.tick = append(t.seen, observation{q, path, answer}), max(t.tick, tick)
	}
}

func spoilTrace() {
	if t := tracing.Load(); t != nil {
		t.Spoil()
	}
}

// NoteRead tells a trace of a file that is about to be read other than through this package.
func NoteRead(path string) {
	if tracing.Load() != nil {
		_, _, _ = Hash(context.Background(), path) // which notes a failure too
	}
}

func noteStat(q question, path string, info Info, err error) {
	switch t := tracing.Load(); {
	case t == nil:
	case err != nil && !Absent(err):
		t.Spoil()
	default:
		t.add(q, path, string(appendInfo(nil, info, err)), 0)
	}
}

// noteContent is told of the stamp from before the file was read.
func noteContent(stamp question, path string, info Info, digest func() content.Digest) {
	if t := tracing.Load(); t != nil {
		noteStat(stamp, path, info, nil)
		sum := digest()
		t.add(askContent, path, string(sum[:]), info.Tick())
	}
}

func noteEntries(path string, entries []fs.DirEntry) {
	if t := tracing.Load(); t != nil {
		t.add(askEntries, path, digestOfEntries(entries), 0)
	}
}

// noteRewritten has a trace hold an index to what has just been written, and not to what was read.
func noteRewritten(path string) {
	if t := tracing.Load(); t != nil {
		t.mu.Lock()
		t.seen = slices.DeleteFunc(t.seen, func(o observation) bool { return o.path == path })
		t.mu.Unlock()
		_, _ = ReadFile(path) // which notes a failure too
	}
}

// appendInfo leaves out a folder's times, which change with every draft and lock in it. Who needs its entries lists them.
func appendInfo(text []byte, info Info, err error) []byte {
	if errno, is := errors.AsType[unix.Errno](err); is {
		return append(text, byte(errno))
	}
	if info.Mode == content.Folder {
		info.Stamp = Stamp{Inode: info.Inode}
	}
	for _, number := range [...]uint64{uint64(info.Size), uint64(info.Modified), uint64(info.Changed), info.Inode, info.Device} {
		text = binary.LittleEndian.AppendUint64(text, number)
	}
	return append(text, info.Mode...)
}

// digestOfEntries does not rely on a folder's stamp, which some file systems leave as it was.
func digestOfEntries(entries []fs.DirEntry) string {
	var text []byte
	for _, entry := range entries {
		text = binary.LittleEndian.AppendUint32(append(append(text, entry.Name()...), 0), uint32(entry.Type()))
	}
	sum := sha256.Sum256(text)
	return string(sum[:])
}
