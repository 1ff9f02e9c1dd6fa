package main

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/internal/testenv"
)

// A checkout is a project's folder, used through the command line.
type checkout struct {
	*testing.T
	dir string
}

func newCheckout(t *testing.T, pipeline string) checkout {
	c := checkout{t, t.TempDir()}
	if err := os.WriteFile(filepath.Join(c.dir, "pipeline.yaml"), []byte(pipeline), 0o666); err != nil {
		t.Fatal(err)
	}
	return c
}

// says runs fovea, which must succeed and print something, but no key.
func (c checkout) says(want string, args ...string) string {
	c.Helper()
	fovea := exec.CommandContext(c.Context(), "fovea", args...)
	fovea.Dir, fovea.Env = c.dir, append(os.Environ(), "FOVEA_STORE=")
	output, err := fovea.CombinedOutput()
	if text := string(output); err != nil || !strings.Contains(text, want) || strings.Contains(text, testenv.S3Secret) {
		c.Fatalf("fovea %v: %v; want %q in:\n%s", args, err, want, text)
	}
	return string(output)
}

func (c checkout) files(below string) map[string]string {
	files, root := map[string]string{}, os.DirFS(filepath.Join(c.dir, below))
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = fs.ReadFile(root, name)
			files[name] = string(text)
		}
		return err
	})
	if err != nil {
		c.Fatal(err)
	}
	return files
}

func TestASecondCheckoutRunsNothing(t *testing.T) {
	endpoint, _ := testenv.S3(t)
	testenv.AWS(t, endpoint)
	first := checkout{t, t.TempDir()}
	t.Setenv("FOVEA_REMOTE", "")
	first.says("", "init")
	run := []string{"run"}
	if !testenv.IsLong() {
		run = append(run, "fractal-sheet")
	}
	first.says("Done", run...)
	for _, remote := range []string{"s3://" + testenv.S3Bucket + "/cache", "file://" + t.TempDir()} {
		t.Setenv("FOVEA_REMOTE", remote)
		first.says("Pushed", "push")
		second := checkout{t, t.TempDir()}
		second.says("", "init")
		if output := second.says("Done: 0 ran", run...); strings.Contains(output, "warning") {
			t.Error(output)
		}
		if !maps.Equal(first.files("data/out"), second.files("data/out")) {
			t.Errorf("the outputs from %s differ", remote)
		}
		second.says("", "fsck")
		second.says("Up to date", append(run, "--remote", "off")...)
	}
}

func TestRemoteTraffic(t *testing.T) {
	endpoint, bucket := testenv.S3(t)
	target, _ := url.Parse(endpoint)
	rclone := httputil.NewSingleHostReverseProxy(target)
	// A wave is a stretch of time in which some look-up is always waiting: what a slow network charges for.
	var requests, waiting, waves atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/results/") {
			if waiting.Add(1) == 1 {
				waves.Add(1)
			}
			time.Sleep(100 * time.Millisecond)
			waiting.Add(-1)
		}
		rclone.ServeHTTP(w, r)
	}))
	defer server.Close()
	testenv.AWS(t, server.URL)
	t.Setenv("FOVEA_REMOTE", "s3://"+testenv.S3Bucket)
	const sweep = `
params: {comment: none}
pass_env: [AWS_SECRET_ACCESS_KEY]
stages:
  root: {run: env; echo >"$o", with: {comment: $comment}, out: {o: o.txt}}
  a: {run: echo "$n" >"$o", matrix: {n: {from: 1, to: 60}}, in: {i: root}, out: {o: o.txt}}
  b: {run: cat "$i" "$i" >"$o", in: {i: a}, out: {o: o.txt}}
`
	first, second := newCheckout(t, sweep), newCheckout(t, sweep)
	first.says("121 ran", "run", "--remote", "off")
	first.says("Pushed 121 results", "push")
	for _, args := range [][]string{{"status"}, {"run", "--set", "comment=decided late"}, {"run"}} {
		waves.Store(0)
		second.says("", args...)
		if waves.Load() > 30 {
			t.Errorf("fovea %v waited for %d look-ups in a row", args, waves.Load())
		}
	}
	requests.Store(0)
	second.says("Up to date", "run")
	if requests.Load() > 0 {
		t.Errorf("a run with nothing to do made %d requests", requests.Load())
	}
	for _, files := range []map[string]string{checkout{t, bucket}.files(""), first.files(""), second.files("")} {
		for name, text := range files {
			if strings.Contains(text, testenv.S3Secret) || strings.Contains(text, testenv.S3Key) {
				t.Errorf("%s holds a key", name)
			}
		}
	}
	server.Close()
	if output := newCheckout(t, sweep).says("61 ran", "run", "a"); strings.Count(output, "warning") != 1 {
		t.Error(output)
	}
}

func TestAnArchivedObjectIsAMiss(t *testing.T) {
	endpoint, bucket := testenv.S3(t)
	target, _ := url.Parse(endpoint)
	rclone := httputil.NewSingleHostReverseProxy(target)
	var archived sync.Map // the storage class of each path, until it is written again
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		class, is := archived.Load(r.URL.Path)
		switch {
		case is && r.Method == http.MethodGet:
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, "<Error><Code>InvalidObjectState</Code></Error>")
			return
		case is && r.Method == http.MethodHead:
			w.Header().Set("X-Amz-Storage-Class", class.(string))
		case r.Method == http.MethodPut:
			archived.Delete(r.URL.Path)
		}
		rclone.ServeHTTP(w, r)
	}))
	defer server.Close()
	archive := func(class, start string) {
		for name, text := range (checkout{t, bucket}).files("") {
			if strings.HasPrefix(text, start) {
				archived.Store("/"+testenv.S3Bucket+"/"+name, class)
			}
		}
	}
	testenv.AWS(t, server.URL)
	t.Setenv("FOVEA_REMOTE", "s3://"+testenv.S3Bucket)
	const pipeline = `stages: {a: {run: echo "$word" >"$o", matrix: {word: [cold, warm]}, out: {o: o.txt}}}`
	author := newCheckout(t, pipeline)
	author.says("2 ran", "run")
	author.says("", "lock")
	author.says("Pushed 2 results", "push")
	newReader := func() checkout {
		reader := newCheckout(t, pipeline)
		if err := os.WriteFile(filepath.Join(reader.dir, "fovea.lock"), []byte(author.files("")["fovea.lock"]), 0o666); err != nil {
			t.Fatal(err)
		}
		return reader
	}

	archive("INTELLIGENT_TIERING", "cold")
	reader := newReader()
	pull := exec.CommandContext(t.Context(), "fovea", "-C", reader.dir, "pull")
	output, err := pull.CombinedOutput()
	rest := reader.files("data/out")["a/word=warm/o.txt"]
	if err == nil || !strings.Contains(string(output), "o.txt is archived in the remote") || rest != "warm\n" {
		t.Errorf("%v:\n%s", err, output)
	}
	reader.says("1 ran, 1 cached", "run")
	author.says("repaired 1", "push")
	newReader().says("Pulled 2 jobs", "pull")

	// A rule for the whole bucket takes the records and the file format too.
	archive("GLACIER", "")
	newReader().says("2 ran", "run")
	author.says("Pushed 2 results", "push")
	newReader().says("0 ran, 2 cached", "run")
}
