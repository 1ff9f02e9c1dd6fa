package store

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

// harms give what is left of a file's bytes, or nil if it is gone.
var harms = map[string]func([]byte) []byte{
	"removed":     func([]byte) []byte { return nil },
	"emptied":     func([]byte) []byte { return []byte{} },
	"cut short":   func(data []byte) []byte { return data[:len(data)-1] },
	"one bit off": func(data []byte) []byte { return append(data[:len(data)-1], data[len(data)-1]^1) },
}

func harmFile(t *testing.T, path string, harm func([]byte) []byte) {
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.Remove(path))
	if left := harm(data); left != nil {
		must(t, os.WriteFile(path, left, 0o444))
	}
}

// Whatever is damaged, and however it is used, the user is told; the next look is a miss, and a rerun mends it.
func TestADamagedObjectIsAMiss(t *testing.T) {
	uses := map[string]func(*Session, content.Item) error{
		"Verify":  func(s *Session, item content.Item) error { return s.Verify(t.Context(), item) },
		"CopyOut": func(s *Session, item content.Item) error { return s.CopyOut(t.Context(), item, s.Scratch()) },
	}
	onEachDisk(t, func(t *testing.T) {
		dir := t.TempDir()
		outputs := mustCommit(t, begin(t, dir), "text", false).Outputs
		file, folder := outputs[0].Item, outputs[1].Item
		for _, c := range []struct{ harmed, used content.Item }{{file, file}, {folder, folder}, {fileOf("text inside"), folder}} {
			for harmName, harm := range harms {
				for useName, use := range uses {
					s := begin(t, dir)
					harmFile(t, s.Path(c.harmed.Digest), harm)
					err := use(s, c.used)
					hit, _ := s.Hit(testKey)
					if !IsDamage(err) || hit != nil {
						t.Fatalf("with %s %s, %s said %v, and the hit is %v", c.harmed.Name, harmName, useName, err, hit)
					}
					mustCommit(t, s, "text", false)
					if storedText(t, dir) != "text" {
						t.Fatalf("with %s %s, a rerun left no result", c.harmed.Name, harmName)
					}
				}
			}
		}
	})
}

func TestACommitReplacesADamagedObjectThatNoOneHasRead(t *testing.T) {
	dir := t.TempDir()
	first := begin(t, dir)
	mustCommit(t, first, "text", false)
	harmFile(t, first.Path(fileOf("text").Digest), harms["one bit off"])
	mustCommit(t, begin(t, dir), "text", false)
	if got := storedText(t, dir); got != "text" {
		t.Errorf("the result is %q", got)
	}
}

func TestADamagedResultIsAMissAndDoesNotWin(t *testing.T) {
	onEachDisk(t, func(t *testing.T) {
		for name, harm := range harms {
			s := begin(t, t.TempDir())
			mustCommit(t, s, "first", false)
			harmFile(t, s.ResultPath(testKey), harm)
			hit, err := s.Hit(testKey)
			if hit != nil || IsDamage(err) == (name == "removed") {
				t.Errorf("%s: got %v, %v", name, hit, err)
			}
			mustCommit(t, s, "second", false)
			if got := storedText(t, s.Dir); got != "second" {
				t.Errorf("%s: the result is %q", name, got)
			}
		}
	})
}

func TestDecodeResultRefuses(t *testing.T) {
	encode := func(name string) []byte {
		return (&Result{Lines: keyLines, Outputs: []Output{{"file", fileOf(name)}}}).Encode()
	}
	refuses := func(what string, key content.Digest, text []byte) {
		if r, err := DecodeResult(key, text); !IsDamage(err) {
			t.Errorf("%s: got %v, %v", what, r, err)
		}
	}
	sound := encode("text")
	_, err := DecodeResult(testKey, sound)
	must(t, err)
	refuses("another key's", content.Of(nil), sound)
	for _, name := range []string{"../out", "/etc/x", ".", "", "a/../b"} {
		refuses("an output called "+name, testKey, encode(name))
	}
	for i := range sound {
		flipped := slices.Clone(sound)
		flipped[i] ^= 1
		refuses("a flipped bit", testKey, flipped)
		refuses("a part", testKey, sound[:i])
	}
}

func TestACopyIsNotTheObject(t *testing.T) {
	onEachDisk(t, func(t *testing.T) {
		s := begin(t, t.TempDir())
		copied := filepath.Join(t.TempDir(), "copy")
		must(t, s.CopyOut(t.Context(), mustCommit(t, s, "text", false).Outputs[1].Item, copied))
		got, err := os.ReadFile(copied + "/text inside")
		must(t, err)
		must(t, os.WriteFile(copied+"/text inside", bytes.ToUpper(got), 0o666))
		if string(got) != "text inside" || storedText(t, s.Dir) != "text" {
			t.Errorf("the copy held %q", got)
		}
	})
}

func TestOpenRefusesWhatItCouldHarm(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"thesis.tex", "", "so it is not a store"},
		{"format", "fovea store 2\n", "from a newer Fovea"},
		{"format", "A4", `does not say "fovea store 1"`},
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, c.name), []byte(c.text), 0o666))
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s holding %q: got %v, want %q", c.name, c.text, err, c.want)
		}
	}
}
