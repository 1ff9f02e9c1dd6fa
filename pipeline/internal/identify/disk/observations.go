package disk

import (
	"context"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/fovea-dag/fovea/internal/parallel"
)

// Observations are what a [Trace] saw.
type Observations struct {
	all []observation // by question, and then path
	// settles is when every stamp of a file that was read is a tick old.
	settles time.Time
}

// Encode gives the bytes that [DecodeObservations] takes.
func (o Observations) Encode() []byte {
	text := binary.LittleEndian.AppendUint64(nil, uint64(o.settles.UnixNano()))
	text = binary.LittleEndian.AppendUint64(text, uint64(len(o.all)))
	for _, each := range o.all {
		text = append(text, byte(each.question), byte(len(each.answer)))
		text = append(append(append(text, each.answer...), each.path...), 0)
	}
	return text
}

// DecodeObservations trusts its input, which an [Index] has checked, and keeps it, so it must not change.
func DecodeObservations(encoded []byte) Observations {
	o := Observations{
		settles: time.Unix(0, int64(binary.LittleEndian.Uint64(encoded))),
		all:     make([]observation, binary.LittleEndian.Uint64(encoded[8:])),
	}
	text := unsafe.String(unsafe.SliceData(encoded), len(encoded))[16:]
	for i := range o.all {
		each, end := &o.all[i], 2+int(text[1])
		each.question, each.answer = question(text[0]), text[2:end]
		each.path, text, _ = strings.Cut(text[end:], "\x00")
	}
	return o
}

var errDiffers = errors.New("differs")

// Hold asks every question again, and reports whether all the answers are the same.
// Once contents have been found the same a tick after their stamps were, the stamps stand for them: they are dropped, and settled is set.
func (o *Observations) Hold(ctx context.Context) (hold, settled bool) {
	late := time.Now().After(o.settles)
	stamps, _ := slices.BinarySearchFunc(o.all, askContent, func(each observation, q question) int { return int(each.question) - int(q) })
	if !allHold(ctx, o.all[:stamps]) || !allHold(ctx, o.all[stamps:]) {
		return false, false
	}
	if late && stamps < len(o.all) {
		o.all, settled = o.all[:stamps], true
	}
	return true, settled
}

func allHold(ctx context.Context, all []observation) bool {
	const atOnce = 256
	chunks := slices.Collect(slices.Chunk(all, atOnce))
	slices.Reverse(chunks) // listings take longest, and files that were read change most often
	return parallel.Each(runtime.GOMAXPROCS(0), chunks, func(chunk []observation) error {
		// Paths in one chunk start alike, and the kernel need walk that part only once.
		folder, shared := unix.AT_FDCWD, commonFolder(chunk)
		if fd, err := openToRead(unix.AT_FDCWD, shared, unix.O_DIRECTORY); err == nil {
			defer unix.Close(fd)
			folder = fd
		} else {
			shared = ""
		}
		for _, each := range chunk {
			if !each.holds(ctx, folder, each.path[len(shared):]) {
				return errDiffers
			}
		}
		return ctx.Err()
	}) == nil
}

// commonFolder ends in a slash, or is "".
func commonFolder(all []observation) string {
	shared := all[0].path[:strings.LastIndexByte(all[0].path, '/')+1]
	for _, each := range all {
		for shared != "" && (!strings.HasPrefix(each.path, shared) || each.path == shared || each.path[len(shared)] == '/') {
			shared = shared[:strings.LastIndexByte(shared[:len(shared)-1], '/')+1]
		}
	}
	return shared
}

func (o observation) holds(ctx context.Context, folder int, name string) bool {
	var info Info
	var err error
	switch o.question {
	case askStat:
		info, err = stat(folder, name, 0)
	case askLstat:
		info, err = stat(folder, name, unix.AT_SYMLINK_NOFOLLOW)
	case askFresh:
		info, err = statFresh(folder, name)
	case askEntries:
		entries, err := list(o.path)
		return err == nil && digestOfEntries(entries) == o.answer
	case askContent:
		digest, _, err := Hash(ctx, o.path)
		return err == nil && string(digest[:]) == o.answer
	}
	var answer [64]byte
	return string(appendInfo(answer[:0], info, err)) == o.answer
}
