// Package remote shares results through a folder or an S3 bucket, which has the layout of a store.
//
// Nothing there is locked or trusted: objects go up before the result that
// names them, all that comes down is hashed, and what fails the check is a miss.
package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

// A backend keeps files by name. A name that it lacks is errAbsent, and any other error means that it cannot be used.
type backend interface {
	// get streams a file from an offset below its size, or from 0.
	get(ctx context.Context, name string, offset int64) (io.ReadCloser, error)
	// put gives a name its bytes in one step, over any that it had.
	put(ctx context.Context, name string, from *io.SectionReader) error
	size(ctx context.Context, name string) (int64, error)
	// list visits all files below a folder, which need not exist, until visit returns false.
	list(ctx context.Context, folder string, visit func(name string, size int64) bool) error
	// remove succeeds for an absent name too.
	remove(ctx context.Context, name string) error
}

var (
	errAbsent = errors.New("it does not exist")
	// errArchived is a file in cold storage, which is as good as absent.
	errArchived = fmt.Errorf("%w outside the archive", errAbsent)
)

// The files of a remote. One in damaged asks the next push to send that object again.
const (
	objects    = "objects"
	results    = "results"
	damaged    = "damaged"
	formatFile = "format"
	format     = "fovea remote 1\n"
)

func nameOf(folder string, digest content.Digest) string {
	name := digest.String()
	return folder + "/" + name[:2] + "/" + name[2:]
}

// How many requests are under way at once. Questions have their own share, so that none waits for a large transfer.
const (
	mostTransfers = 16
	mostQuestions = 32
)

// A Remote connects when it is first used. Once it has failed, every call fails at once.
type Remote struct {
	URL URL
	// Failed, if set, is told of the first failure.
	Failed func(error)
	Meter  Meter

	transfers, questions chan struct{}
	failure              atomic.Pointer[UnusableError]

	connecting sync.Mutex
	backend    backend
	marked     bool
}

// New does no I/O.
func New(url URL) *Remote {
	return &Remote{URL: url, transfers: make(chan struct{}, mostTransfers), questions: make(chan struct{}, mostQuestions)}
}

// An UnusableError is a remote that cannot be reached, or that refuses.
type UnusableError struct {
	URL URL
	Err error
}

func (e *UnusableError) Error() string {
	return fmt.Sprintf("cannot use the remote %s: %v", e.URL, e.Err)
}

// Err is the failure, if there has been one.
func (r *Remote) Err() error {
	if failure := r.failure.Load(); failure != nil {
		return failure
	}
	return nil
}

// classify takes the outcome of a request.
func (r *Remote) classify(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, errAbsent) {
		return err
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	if r.failure.CompareAndSwap(nil, &UnusableError{r.URL, err}) && r.Failed != nil {
		r.Failed(r.Err())
	}
	return r.Err()
}

func (r *Remote) connect(ctx context.Context, create bool) error {
	r.connecting.Lock()
	defer r.connecting.Unlock()
	if r.backend != nil || r.Err() != nil {
		return r.Err()
	}
	b, err := r.URL.open(create)
	if err != nil {
		return r.classify(ctx, err)
	}
	text, err := readAll(ctx, b, formatFile, int64(len(format)))
	r.marked = len(text) > 0
	if errors.Is(err, errAbsent) {
		err = nil
	} else if err == nil && r.marked && string(text) != format {
		err = fmt.Errorf("its file %s does not say %q, so it is from a newer Fovea or is no remote", formatFile, format[:len(format)-1])
	}
	if err == nil {
		r.backend = b
	}
	return r.classify(ctx, err)
}

// call makes requests in one of some slots.
func (r *Remote) call(ctx context.Context, slots chan struct{}, request func(backend) error) error {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := r.connect(ctx, false); err != nil {
		return err
	}
	return r.classify(ctx, request(r.backend))
}

// read returns a small file, or one byte more than most of a larger one.
func (r *Remote) read(ctx context.Context, name string, most int64) (text []byte, err error) {
	err = r.call(ctx, r.questions, func(b backend) (err error) {
		text, err = readAll(ctx, b, name, most)
		return err
	})
	return text, err
}

func readAll(ctx context.Context, b backend, name string, most int64) ([]byte, error) {
	from := &stream{ctx: ctx, backend: b, name: name}
	defer from.close()
	return io.ReadAll(io.LimitReader(from, most+1))
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// A stream reads a file, and after a break goes on from where it was.
type stream struct {
	ctx     context.Context
	backend backend
	name    string
	counted *atomic.Int64 // may be nil

	body   io.ReadCloser
	offset int64
	// breaks counts those at the offset brokeAt.
	breaks  int
	brokeAt int64
	// err is the remote's, which a caller must tell from its own disk's.
	err error
}

const (
	mostBreaks = 4
	firstPause = 100 * time.Millisecond
)

func (s *stream) Read(p []byte) (int, error) {
	for s.err == nil {
		if s.body == nil {
			s.body, s.err = s.backend.get(s.ctx, s.name, s.offset)
			if s.err != nil {
				break
			}
		}
		n, err := s.body.Read(p)
		s.offset += int64(n)
		if s.counted != nil {
			s.counted.Add(int64(n))
		}
		if err == nil || errors.Is(err, io.EOF) {
			return n, err
		}
		s.close()
		if s.offset > s.brokeAt {
			s.breaks, s.brokeAt = 0, s.offset
		}
		s.breaks++
		if s.breaks == mostBreaks {
			s.err = fmt.Errorf("a download broke off %d times: %w", mostBreaks, err)
			break
		}
		select {
		case <-s.ctx.Done():
			s.err = s.ctx.Err()
		case <-time.After(firstPause << (s.breaks - 1)):
		}
		if n > 0 {
			return n, nil
		}
	}
	return 0, s.err
}

func (s *stream) close() {
	if s.body != nil {
		_ = s.body.Close()
		s.body = nil
	}
}

// A Meter counts the objects and bytes that are to be moved, and those that have been.
type Meter struct {
	Objects, AllObjects atomic.Int64
	Bytes, AllBytes     atomic.Int64
}

func (m *Meter) expect(objects, bytes int64) {
	m.AllObjects.Add(objects)
	m.AllBytes.Add(bytes)
}
