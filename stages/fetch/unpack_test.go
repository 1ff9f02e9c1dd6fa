package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/testenv"
)

// zipOf holds files whose content is their name.
func zipOf(t testing.TB, names ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range names {
		w, err := archive.Create(name)
		if err == nil && !strings.HasSuffix(name, "/") {
			_, err = io.WriteString(w, name)
		}
		must(t, err)
	}
	must(t, archive.Close())
	return out.Bytes()
}

// tarOf holds files of zeros.
func tarOf(t testing.TB, headers ...tar.Header) []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, header := range headers {
		must(t, archive.WriteHeader(&header))
		_, err := archive.Write(make([]byte, header.Size))
		must(t, err)
	}
	must(t, errors.Join(archive.Close(), zipped.Close()))
	return out.Bytes()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fetchArchive(t testing.TB, archive []byte, with string) (folder string, err error) {
	address, _ := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	return run(t, "url: '%s', sha256: %s, unpack: true, %s", address, digest(archive), with)
}

func contents(t testing.TB, folder string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			var text []byte
			text, err = os.ReadFile(filepath.Join(folder, name))
			files[name] = string(text)
		}
		return err
	}))
	return files
}

func TestZip(t *testing.T) {
	folder, err := fetchArchive(t, zipOf(t, "set/", "set/a/é.jpg", `set\b\2.jpg`, "set/notes.txt", "README"),
		"include: 'set/**/*.jpg', strip: 1")
	must(t, err)
	if got := contents(t, folder); !maps.Equal(got, map[string]string{"a/é.jpg": "set/a/é.jpg", "b/2.jpg": `set\b\2.jpg`}) {
		t.Error(got)
	}
}

func TestWhatTarWrites(t *testing.T) {
	source := t.TempDir()
	must(t, os.Mkdir(filepath.Join(source, "a b"), 0o777))
	must(t, os.WriteFile(filepath.Join(source, "a b", strings.Repeat("long", 40)), content, 0o666))
	must(t, os.WriteFile(filepath.Join(source, "run.sh"), []byte("true"), 0o777))
	must(t, os.Link(filepath.Join(source, "run.sh"), filepath.Join(source, "same.sh")))
	for _, flags := range []string{"-cf", "-czf", "-cjf"} {
		if flags == "-cjf" {
			testenv.Program(t, "bzip2")
		}
		saved := filepath.Join(t.TempDir(), "archive")
		must(t, exec.CommandContext(t.Context(), testenv.Program(t, "tar"), flags, saved, "-C", source, ".").Run())
		archive, err := os.ReadFile(saved)
		must(t, err)
		folder, err := fetchArchive(t, archive, "")
		must(t, err)
		info, err := os.Stat(filepath.Join(folder, "same.sh"))
		if err != nil || info.Mode()&0o100 == 0 || !maps.Equal(contents(t, folder), contents(t, source)) {
			t.Errorf("tar %s came back changed: %v", flags, err)
		}
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	file := tar.Header{Name: "a", Size: 6000}
	for _, c := range []struct {
		want, with string
		archive    []byte
	}{
		{"outside the folder", "", zipOf(t, "a/../../x")},
		{"outside the folder", "", zipOf(t, `..\x`)},
		{"outside the folder", "", tarOf(t, tar.Header{Name: outside})},
		{"symbolic link", "",
			tarOf(t, tar.Header{Name: "l", Typeflag: tar.TypeSymlink, Linkname: filepath.Dir(outside)}, tar.Header{Name: "l/outside"})},
		{"which was not unpacked", "", tarOf(t, tar.Header{Name: "l", Typeflag: tar.TypeLink, Linkname: outside})},
		{"more than max_size", "max_size: 100 kB", tarOf(t, tar.Header{Name: "a", Size: 1 << 20})},
		{"more than max_size", "max_size: 10 kB", tarOf(t, file, tar.Header{Name: "l", Typeflag: tar.TypeLink, Linkname: "a"})},
		{`where "a/x" is`, "strip: 1", zipOf(t, "a/x", "b/x")},
		{"leave it no name", "strip: 1", zipOf(t, "x")},
		{`paths are like "a/x"`, "include: '*.jpg'", zipOf(t, "a/x")},
		{"holds no files", "", zipOf(t)},
		{"not a zip, tar", "", content},
		{"unexpected EOF", "", tarOf(t, tar.Header{Name: "a", Size: 1 << 22})[:2000]},
	} {
		if _, err := fetchArchive(t, c.archive, c.with); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if _, err := os.Stat(outside); err == nil {
		t.Error("a file was written outside the folder")
	}
}

func FuzzTarget(f *testing.F) {
	f.Add("a/./b/../c", uint8(1))
	f.Add("a/../../c", uint8(0))
	f.Fuzz(func(t *testing.T, name string, strip uint8) {
		if target, err := (selection{strip: int(strip)}).target(name); err == nil && !filepath.IsLocal(target) {
			t.Errorf("%q would go to %q", name, target)
		}
	})
}
