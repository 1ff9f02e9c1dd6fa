package fetch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
)

func TestMain(m *testing.M) {
	firstBackoff = time.Millisecond
	m.Run()
}

var content = bytes.Repeat([]byte("0123456789abcdef"), 4096)

func digest(of []byte) string { return fmt.Sprintf("%x", sha256.Sum256(of)) }

// serve answers on loopback, and tells the handler which request this is, from 1.
func serve(t testing.TB, handle func(n int, w http.ResponseWriter, r *http.Request)) (address string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(int(requests.Add(1)), w, r) }))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func whole(_ int, w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "data.bin", time.Time{}, bytes.NewReader(content))
}

// breakOff promises the content from a byte on, and sends only some of it.
func breakOff(w http.ResponseWriter, from, length int) {
	w.Header().Set("Content-Length", fmt.Sprint(len(content)-from))
	if from > 0 {
		w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", from, len(content)-1, len(content)))
		w.WriteHeader(http.StatusPartialContent)
	}
	_, _ = w.Write(content[from : from+length])
}

func run(t testing.TB, format string, args ...any) (string, error) {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, fetchKind, "{"+fmt.Sprintf(format, args...)+"}", nil)
	return out["files"], err
}

func TestTheFileArrivesWhateverTheServerDoes(t *testing.T) {
	for name, c := range map[string]struct {
		requests int64
		handle   func(int, http.ResponseWriter, *http.Request)
	}{
		"at once": {1, whole},
		"busy": {3, func(n int, w http.ResponseWriter, r *http.Request) {
			if n < 3 {
				w.WriteHeader([]int{429, 503}[n-1])
				return
			}
			whole(n, w, r)
		}},
		"breaks more often than tries, but resumes": {8, func(_ int, w http.ResponseWriter, r *http.Request) {
			from := 0
			_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from)
			breakOff(w, from, len(content)/8)
		}},
		"ignores the range": {2, func(n int, w http.ResponseWriter, _ *http.Request) { breakOff(w, 0, len(content)/(3-n)) }},
		"resumes at the wrong byte": {3, func(n int, w http.ResponseWriter, r *http.Request) {
			if n < 3 {
				breakOff(w, 7*(n-1), 100)
				return
			}
			whole(n, w, r)
		}},
		"calls a .gz an encoding": {1, func(n int, w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			whole(n, w, r)
		}},
		"redirects": {2, func(n int, w http.ResponseWriter, r *http.Request) {
			if n == 1 {
				http.Redirect(w, r, "/elsewhere", http.StatusFound)
				return
			}
			whole(n, w, r)
		}},
	} {
		address, requests := serve(t, c.handle)
		path, err := run(t, "url: '%s/my%%20data.bin?v=1', sha256: %s", address, strings.ToUpper(digest(content)))
		got, _ := os.ReadFile(path)
		if err != nil || !bytes.Equal(got, content) || filepath.Base(path) != "my data.bin" || requests.Load() != c.requests {
			t.Errorf("%s: %d bytes at %s after %d requests: %v", name, len(got), path, requests.Load(), err)
		}
	}
}

func TestFailuresSayWhyAndKeepSecrets(t *testing.T) {
	status := func(code int) func(int, http.ResponseWriter, *http.Request) {
		return func(_ int, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	text := func(body string) func(int, http.ResponseWriter, *http.Request) {
		return func(_ int, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
	}
	right := "sha256: " + digest(content)
	for _, c := range []struct {
		want, with string
		requests   int64
		handle     func(int, http.ResponseWriter, *http.Request)
	}{
		{"404 Not Found", right, 1, status(404)},
		{"500 Internal Server Error (try 4 of 4)", right, 4, status(500)},
		{"EOF (try 2 of 2)", right + ", tries: 2", 2, func(int, http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{"broke after 100 B", right, 4, func(_ int, w http.ResponseWriter, _ *http.Request) { breakOff(w, 0, 100) }},
		{"the 5 B that came have " + digest([]byte("other")), right, 1, text("other")},
		{"sent a web page", right, 1, text("<html>Sign in")},
		{"have the SHA-256 " + digest(content), "sha256: unknown", 1, whole},
		{"larger than max_size (1.0 kB)", right + ", max_size: 1 kB", 1, whole},
		{"larger than max_size (10 kB)", right + ", max_size: 10 kB", 1, text(string(content))},
		{"64 hexadecimal digits", "sha256: abc", 0, whole},
		{"plain file name", right + ", name: ../x", 0, whole},
		{"need unpack", right + ", strip: 1", 0, whole},
		{"a size such as", right + ", max_size: '1,5 GB'", 0, whole},
	} {
		address, requests := serve(t, c.handle)
		_, err := run(t, "url: '%s/x?token=secret', %s", strings.Replace(address, "://", "://me:secret@", 1), c.with)
		if err == nil || !strings.Contains(err.Error(), c.want) ||
			strings.Contains(err.Error(), "secret") || requests.Load() != c.requests {
			t.Errorf("after %d requests got %v, want %s", requests.Load(), err, c.want)
		}
	}
}

func TestAMirrorWithOtherBytesIsPassedOver(t *testing.T) {
	bad, _ := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.Repeat(content, 2)) })
	good, _ := serve(t, whole)
	path, err := run(t, "url: ['%s', '%s'], sha256: %s", bad, good, digest(content))
	if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, content) {
		t.Errorf("got %d bytes: %v", len(got), err)
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	defer func(was time.Duration) { idleTimeout = was }(idleTimeout)
	idleTimeout = 20 * time.Millisecond
	address, _ := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		breakOff(w, 0, 8192)
		<-r.Context().Done()
	})
	if _, err := run(t, "url: '%s', sha256: unknown, tries: 1", address); err == nil || !strings.Contains(err.Error(), "sent nothing for") {
		t.Error(err)
	}
}

func TestCancellationEndsAPause(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	address, requests := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, err := stagetest.Run(ctx, t, fetchKind, fmt.Sprintf("{url: '%s', sha256: unknown}", address), nil)
	if !errors.Is(err, context.DeadlineExceeded) || requests.Load() > 1 {
		t.Errorf("after %d requests: %v", requests.Load(), err)
	}
}
