package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A site is an empty remote.
type site struct {
	*testing.T
	url URL
}

func TestConformance(t *testing.T) {
	run := func(t *testing.T, base, dir string) {
		for name, test := range map[string]func(site){
			"files": site.files, "listing": site.listing, "transfer": site.transfer, "damage": site.damage,
			"broken download": site.brokenDownload, "broken upload": site.brokenUpload, "forgery": site.forgery, "format": site.format,
		} {
			t.Run(name, func(t *testing.T) {
				below := "/ü & " + name
				check(t, os.Mkdir(dir+below, 0o777))
				test(site{t, must(Parse(base+below, ""))})
			})
		}
	}
	t.Run("folder", func(t *testing.T) {
		dir := t.TempDir()
		run(t, "file://"+dir, dir)
	})
	t.Run("s3", func(t *testing.T) {
		endpoint, dir := testenv.S3(t)
		testenv.AWS(t, endpoint)
		run(t, "s3://"+testenv.S3Bucket, dir)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{byte(size)}).Read(data))
	return data
}

// multipart is over the 16 MiB at which an upload is split.
const multipart = 17 << 20

func newSession(t *testing.T) *store.Session {
	session := must(must(store.Open(t.TempDir())).Begin(t.Context()))
	t.Cleanup(session.End)
	return session
}

// build stores a job that made a folder of files, and the first of them by itself too.
func build(t *testing.T, s *store.Session, name string, files ...[]byte) Job {
	batch := s.NewBatch()
	var listing content.Listing
	for i, data := range files {
		listing = append(listing, content.Item{
			Name: fmt.Sprint("f", i), Mode: content.File, Size: int64(len(data)),
			Digest: content.Of(data),
		})
		check(t, batch.Write(content.Of(data), func() []byte { return data }))
	}
	folder := listing.Item("all")
	check(t, batch.Write(folder.Digest, listing.Encode))
	result := &store.Result{
		Key: content.Of([]byte(name)), Lines: name,
		Outputs: []store.Output{{Port: "all", Item: folder}, {Port: "first", Item: listing[0]}},
	}
	must(batch.Commit(t.Context(), result, false))
	return Job{name, result.Key, result.Outputs}
}

func (s site) open() *Remote {
	r := New(s.url)
	check(s.T, r.connect(s.Context(), true))
	return r
}

func (s site) push(from *store.Session, jobs ...Job) (Pushed, int64) {
	r := New(s.url)
	pushed, err := r.Push(s.Context(), from.Store, jobs, PushOptions{})
	check(s.T, err)
	return pushed, r.Meter.Objects.Load()
}

// fetch brings a job into a new store, and hashes it there.
func (s site) fetch(r *Remote, job Job) error {
	result, err := r.Result(s.Context(), job.Key)
	if result == nil {
		return errors.Join(err, errAbsent)
	}
	to := newSession(s.T)
	for _, output := range result.Outputs {
		if err := r.Fetcher(s.Context(), to).Fetch(output.Item); err != nil {
			if to.Holds(output.Item) == nil {
				s.Errorf("the store holds %s, of which: %v", output.Name, err)
			}
			return err
		}
		check(s.T, must(store.Open(to.Dir)).Verify(s.Context(), output.Item))
	}
	return nil
}

func (s site) files() {
	b, ctx := s.open().backend, s.Context()
	_, getErr := b.get(ctx, "a/b", 0)
	if _, sizeErr := b.size(ctx, "a/b"); !errors.Is(getErr, errAbsent) || !errors.Is(sizeErr, errAbsent) {
		s.Fatal(getErr, sizeErr)
	}
	for _, data := range [][]byte{nil, noise(1000), noise(multipart), noise(3)} {
		check(s.T, b.put(ctx, "a/b", section(data)))
		for _, offset := range []int{0, len(data) / 2} {
			body := must(b.get(ctx, "a/b", int64(offset)))
			if got := must(io.ReadAll(body)); !bytes.Equal(got, data[offset:]) || must(b.size(ctx, "a/b")) != int64(len(data)) {
				s.Errorf("of %d bytes, from %d, came %d", len(data), offset, len(got))
			}
			check(s.T, body.Close())
		}
	}
	check(s.T, errors.Join(b.remove(ctx, "a/b"), b.remove(ctx, "a/b")))
	if _, err := b.size(ctx, "a/b"); !errors.Is(err, errAbsent) {
		s.Error(err)
	}
}

func (s site) listing() {
	const count = 1100
	b, sizes, visits := s.open().backend, map[string]int64{}, 0
	check(s.T, b.put(s.Context(), "many more/x", section(nil)))
	check(s.T, parallel.Each(mostQuestions, rand.Perm(count), func(i int) error {
		return b.put(s.Context(), fmt.Sprintf("many/%d/%d", i%7, i), section(make([]byte, i%5)))
	}))
	for _, folder := range []string{"many", "none"} {
		check(s.T, b.list(s.Context(), folder, func(name string, size int64) bool {
			sizes[name], visits = size, visits+1
			return true
		}))
	}
	for i := range count {
		if size, listed := sizes[fmt.Sprintf("many/%d/%d", i%7, i)]; !listed || size != int64(i%5) || visits != count {
			s.Fatalf("file %d is listed: %v, with %d bytes, among %d", i, listed, size, visits)
		}
	}
	check(s.T, b.list(s.Context(), "many", func(string, int64) bool {
		visits++
		return false
	}))
	if visits != count+1 {
		s.Error("the listing did not stop")
	}
}

func (s site) transfer() {
	from, files := newSession(s.T), [][]byte{nil, noise(multipart), nil}
	for i := range 100 { // enough that the push lists the remote
		files = append(files, fmt.Append(nil, i))
	}
	job := build(s.T, from, "job", files...)
	if pushed, sent := s.push(from, job); pushed.Results != 1 || sent != 103 {
		s.Errorf("the first push sent %d results and %d objects", pushed.Results, sent)
	}
	if pushed, sent := s.push(from, job); pushed.Results != 0 || sent != 0 {
		s.Errorf("the second push sent %d results and %d objects", pushed.Results, sent)
	}
	r := New(s.url)
	check(s.T, s.fetch(r, job))
	if m := &r.Meter; m.Objects.Load() != 102 || m.AllObjects.Load() != 102 || m.Bytes.Load() != job.Outputs[0].Size ||
		m.AllBytes.Load() != m.Bytes.Load() {
		s.Errorf("the meter has %d objects and %d bytes", m.Objects.Load(), m.Bytes.Load())
	}
}

func (s site) damage() {
	from, b, ctx := newSession(s.T), s.open().backend, s.Context()
	job := build(s.T, from, "job", []byte("first"), []byte("second"))
	s.push(from, job)
	for _, name := range []string{
		nameOf(objects, content.Of([]byte("second"))), nameOf(objects, job.Outputs[0].Digest),
		nameOf(results, job.Key),
	} {
		sound := must(readAll(ctx, b, name, 1<<20))
		for how, bad := range map[string][]byte{
			"altered": bytes.ToUpper(sound), "cut": sound[:3],
			"longer": append(bytes.Clone(sound), 0), "emptied": {}, "expired": nil,
		} {
			check(s.T, b.remove(ctx, name))
			if bad != nil {
				check(s.T, b.put(ctx, name, section(bad)))
			}
			if err := s.fetch(New(s.url), job); !store.IsDamage(err) && !errors.Is(err, errAbsent) {
				s.Errorf("%s %s: %v", name, how, err)
			}
			s.push(from, job)
			if err := s.fetch(New(s.url), job); err != nil {
				s.Errorf("%s %s, after a push: %v", name, how, err)
			}
		}
	}
	if _, sent := s.push(from, job); sent != 0 {
		s.Error("a repair is never over")
	}
}

// A faulty backend breaks each download after some bytes, and each upload of more.
type faulty struct {
	backend
	after int64
	// requests is how many downloads of objects it serves before it gives no byte at all.
	requests atomic.Int64
}

type failing struct{}

func (failing) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

func (f *faulty) get(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	body, err := f.backend.get(ctx, name, offset)
	if err != nil || must(f.size(ctx, name))-offset <= f.after {
		return body, err
	}
	part := io.LimitReader(body, f.after*min(1, f.requests.Add(-1)+1))
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(part, failing{}), body}, nil
}

type breaking struct {
	io.ReaderAt
	after int64
}

func (b breaking) ReadAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > b.after {
		return 0, errors.New("broken")
	}
	return b.ReaderAt.ReadAt(p, offset)
}

func (f *faulty) put(ctx context.Context, name string, from *io.SectionReader) error {
	return f.backend.put(ctx, name, io.NewSectionReader(breaking{from, f.after}, 0, from.Size()))
}

func (s site) faulty(after, requests int64) *Remote {
	r := s.open()
	f := &faulty{backend: r.backend, after: after}
	f.requests.Store(requests)
	r.backend = f
	return r
}

func (s site) brokenDownload() {
	from := newSession(s.T)
	job := build(s.T, from, "job", noise(600_000))
	s.push(from, job)
	check(s.T, s.fetch(s.faulty(100_000, 99), job))
	r, failures := s.faulty(100_000, 2), 0
	r.Failed = func(error) { failures++ }
	if err := s.fetch(r, job); !store.IsDamage(err) || !strings.Contains(err.Error(), Unreachable) || s.fetch(r, job) == nil ||
		failures != 1 {
		s.Errorf("after %d failures: %v", failures, err)
	}
	if _, sent := s.push(from, job); sent != 0 {
		s.Error("a broken download was taken for damage")
	}
}

func (s site) brokenUpload() {
	from := newSession(s.T)
	job := build(s.T, from, "job", noise(600_000))
	if _, err := s.faulty(300_000, 0).Push(s.Context(), from.Store, []Job{job}, PushOptions{}); err == nil {
		s.Error("the push succeeded")
	}
	if result, err := New(s.url).Result(s.Context(), job.Key); result != nil || err != nil {
		s.Error("a result went up before its objects", err)
	}
	s.push(from, job)
	check(s.T, s.fetch(New(s.url), job))
}

// forgery puts up records and listings whose checksums are right.
func (s site) forgery() {
	b, data := s.open().backend, []byte("data")
	put := func(name string, data []byte) { check(s.T, b.put(s.Context(), name, section(data))) }
	file := func(name string, size int64) content.Item {
		return content.Item{Name: name, Mode: content.File, Size: size, Digest: content.Of(data)}
	}
	folder := func(listing ...content.Item) content.Item {
		put(nameOf(objects, content.Listing(listing).Item("").Digest), content.Listing(listing).Encode())
		return content.Listing(listing).Item("o")
	}
	put(nameOf(objects, content.Of(data)), data)
	understated := folder(file("a", 4))
	understated.Size = 1
	for i, item := range []content.Item{
		folder(content.Item{Name: "a", Mode: content.Folder}, file("a/b", 4)), // the only sound one
		file("../o", 4), file("/o", 4), file("o\x00", 4), file("o", -1), file("o", 3), file("o", 5),
		{Name: "o", Mode: "link"},
		folder(file("../a", 4)), folder(file("a", 4), file("a", 4)), folder(file("a", 4), file("a/b", 4)), understated,
	} {
		result := &store.Result{Key: content.Of([]byte("job")), Lines: "job", Outputs: []store.Output{{Port: "o", Item: item}}}
		put(nameOf(results, result.Key), result.Encode())
		if err := s.fetch(New(s.url), Job{Key: result.Key}); store.IsDamage(err) != (i > 0) {
			s.Errorf("%d, %+v: %v", i, item, err)
		}
	}
}

func (s site) format() {
	check(s.T, s.open().backend.put(s.Context(), formatFile, section([]byte("fovea remote 2\n"))))
	if _, err := New(s.url).Push(s.Context(), newSession(s.T).Store, nil, PushOptions{}); err == nil ||
		!strings.Contains(err.Error(), "newer Fovea") {
		s.Error(err)
	}
}

func TestAFolderKeepsItsPermissions(t *testing.T) {
	dir, from := t.TempDir(), newSession(t)
	check(t, os.Chmod(dir, 0o770))
	job := build(t, from, "job", nil)
	site{T: t, url: folderURL(dir)}.push(from, job)
	record := filepath.Join(dir, nameOf(results, job.Key))
	if file, folder := must(os.Stat(record)).Mode().Perm(), must(os.Stat(filepath.Dir(record))).Mode().Perm(); file != 0o440 ||
		folder != 0o770 {
		t.Error(file, folder)
	}
}
