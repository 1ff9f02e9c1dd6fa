package remote

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

const bucketURL = URL("s3://" + testenv.S3Bucket)

// TestMain keeps every request on this machine, even if a setting were misread.
func TestMain(m *testing.M) {
	anywhere := dial
	dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			panic("a test would have connected to " + address)
		}
		return anywhere(ctx, network, address)
	}
	m.Run()
}

// relay points the AWS variables at a server that stands before rclone.
func relay(t *testing.T, endpoint string, serve func(w http.ResponseWriter, r *http.Request, rclone http.Handler)) *httptest.Server {
	rclone := httputil.NewSingleHostReverseProxy(must(url.Parse(endpoint)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, rclone) }))
	t.Cleanup(server.Close)
	testenv.AWS(t, server.URL)
	return server
}

// halfway sends the first half of an answer.
func halfway(w http.ResponseWriter, r *http.Request, rclone http.Handler) {
	whole := httptest.NewRecorder()
	rclone.ServeHTTP(whole, r)
	for name, values := range whole.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	w.(http.Flusher).Flush()
}

func TestAServerThatStops(t *testing.T) {
	endpoint, _ := testenv.S3(t)
	testenv.AWS(t, endpoint)
	from, data := newSession(t), noise(1<<20)
	job := build(t, from, "job", data)
	site{T: t, url: bucketURL}.push(from, job)
	isData := func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, nameOf(objects, content.Of(data))) }

	for how, stop := range map[string]func(http.ResponseWriter, *http.Request, http.Handler){
		"drops": func(w http.ResponseWriter, r *http.Request, rclone http.Handler) {
			halfway(w, r, rclone)
			panic(http.ErrAbortHandler)
		},
		"stalls": func(w http.ResponseWriter, r *http.Request, rclone http.Handler) {
			halfway(w, r, rclone)
			<-r.Context().Done()
		},
		"is busy": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusServiceUnavailable)
		},
	} {
		t.Run(how+" once", func(t *testing.T) {
			defer func(before time.Duration) { patience = before }(patience)
			patience = 2 * time.Second
			var stopped atomic.Bool
			relay(t, endpoint, func(w http.ResponseWriter, r *http.Request, rclone http.Handler) {
				if isData(r) && stopped.CompareAndSwap(false, true) {
					stop(w, r, rclone)
				} else {
					rclone.ServeHTTP(w, r)
				}
			})
			r := New(bucketURL)
			if err := (site{T: t}).fetch(r, job); err != nil || !stopped.Load() || r.Meter.Bytes.Load() != int64(len(data)) {
				t.Errorf("%d bytes came: %v", r.Meter.Bytes.Load(), err)
			}
		})
	}
	t.Run("for good, in a download", func(t *testing.T) {
		var server *httptest.Server
		server = relay(t, endpoint, func(w http.ResponseWriter, r *http.Request, rclone http.Handler) {
			w.Header().Set("Connection", "close")
			if !isData(r) {
				rclone.ServeHTTP(w, r)
				return
			}
			halfway(w, r, rclone)
			_ = server.Listener.Close()
			panic(http.ErrAbortHandler)
		})
		r := New(bucketURL)
		if err := (site{T: t}).fetch(r, job); !store.IsDamage(err) || r.Err() == nil {
			t.Error(err, r.Err())
		}
	})
	for breaks, succeeds := range map[int64]bool{1: true, 99: false} {
		t.Run(fmt.Sprint(breaks, " times in a multipart upload"), func(t *testing.T) {
			var broken atomic.Int64
			relay(t, endpoint, func(w http.ResponseWriter, r *http.Request, rclone http.Handler) {
				if r.URL.Query().Get("partNumber") == "2" && broken.Add(1) <= breaks {
					_, _ = io.CopyN(io.Discard, r.Body, r.ContentLength/2)
					panic(http.ErrAbortHandler)
				}
				rclone.ServeHTTP(w, r)
			})
			job := build(t, from, t.Name(), noise(multipart+int(breaks)))
			_, pushErr := New(bucketURL).Push(t.Context(), from.Store, []Job{job}, PushOptions{})
			if err := (site{T: t}).fetch(New(bucketURL), job); broken.Load() == 0 || (pushErr == nil) != succeeds ||
				(err == nil) != succeeds || store.IsDamage(err) {
				t.Error(pushErr, err)
			}
		})
	}
}

func TestABusyServerIsWaitedFor(t *testing.T) {
	endpoint, _ := testenv.S3(t)
	defer func(before time.Duration) { patience = before }(patience)
	patience = 2 * time.Second
	var refusals sync.Map // of each request
	var always atomic.Bool
	relay(t, endpoint, func(w http.ResponseWriter, r *http.Request, rclone http.Handler) {
		count, _ := refusals.LoadOrStore(r.Method+r.URL.String(), new(atomic.Int64))
		if count.(*atomic.Int64).Add(1) <= mostTries+1 || always.Load() {
			_, _ = io.Copy(io.Discard, r.Body)
			refuse(w, http.StatusServiceUnavailable, "SlowDown")
			return
		}
		rclone.ServeHTTP(w, r)
	})
	s, from := site{T: t, url: bucketURL}, newSession(t)
	job := build(t, from, "job", noise(1000))
	s.push(from, job)
	check(t, s.fetch(New(bucketURL), job))
	always.Store(true)
	if err := s.fetch(New(bucketURL), job); !strings.Contains(fmt.Sprint(err), `answered 503 "SlowDown"`) {
		t.Error(err)
	}
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

func TestManyMissesAreAnsweredByAListing(t *testing.T) {
	s, from := site{T: t, url: folderURL(t.TempDir())}, newSession(t)
	early, late := build(t, from, "early", nil), build(t, from, "late", nil)
	s.push(from, early)
	l := New(s.url).Lookups(t.Context())
	for i := 0; ; i++ {
		must(l.Ask(content.Digest{byte(i), byte(i >> 8), byte(i >> 16)})())
		if len(l.answers) <= i {
			break
		}
	}
	s.push(from, late)
	if must(l.Ask(early.Key)()) == nil || must(l.Ask(late.Key)()) != nil {
		t.Error("the listing is not what answered")
	}
	l.listedAt = l.listedAt.Add(-listingLasts)
	if must(l.Ask(late.Key)()) == nil {
		t.Error("an old listing answered")
	}
}
