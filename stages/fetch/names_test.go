package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
)

// unmarked is a zip of one file, without the flag that says its name is UTF-8.
func unmarked(t *testing.T, name string, extra []byte) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	_, err := archive.CreateHeader(&zip.FileHeader{Name: name, NonUTF8: true, Extra: extra})
	must(t, err)
	must(t, archive.Close())
	return out.Bytes()
}

func unicodePathField(of, stated string) []byte {
	field := binary.LittleEndian.AppendUint32([]byte{'u', 'p', byte(5 + len(stated)), 0, 1}, crc32.ChecksumIEEE([]byte(of)))
	return append(field, stated...)
}

func TestNamesBecomeUTF8(t *testing.T) {
	for _, c := range []struct {
		archive    []byte
		with, want string
		warns      bool
	}{
		{unmarked(t, "caf\x82.png", nil), "", "café.png", true},
		{unmarked(t, "café.png", nil), "", "café.png", false},
		{unmarked(t, "s\x9bn.png", nil), "encoding: cp850", "søn.png", false},
		{unmarked(t, "\x95\x5c\\1.png", nil), "encoding: shift_jis", "表/1.png", false},
		{unmarked(t, "\xc3\xa8/1.png", nil), "encoding: gbk", "猫/1.png", false},
		{unmarked(t, "\x94L.png", unicodePathField("\x94L.png", "猫.png")), "", "猫.png", false},
		{unmarked(t, "renamed.png", unicodePathField("\x94L.png", "猫.png")), "", "renamed.png", false},
		{zipOf(t, "猫.png"), "encoding: gbk", "猫.png", false},
		{tarOf(t, tar.Header{Name: "caf\xe9.png", Format: tar.FormatGNU}), "encoding: latin1", "café.png", false},
		{zipOf(t, "cafe\u0301/1.png", "tea/2.png"), "include: 'caf\u00e9/*', strip: 1", "1.png", false},
	} {
		address, _ := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(c.archive) })
		with := fmt.Sprintf("{url: '%s', sha256: %s, unpack: true, %s}", address, digest(c.archive), c.with)
		out, warnings, err := stagetest.RunWithWarnings(t.Context(), t, fetchKind, with, nil)
		must(t, err)
		got := slices.Collect(maps.Keys(contents(t, out["files"])))
		if !slices.Equal(got, []string{c.want}) || c.warns != (len(warnings) > 0) {
			t.Errorf("got %q, want %q; warnings: %q", got, c.want, warnings)
		}
	}
}

func TestAWrongEncodingIsRefused(t *testing.T) {
	for with, want := range map[string]string{"encoding: utf-8": "not in the encoding", "encoding: dos": "is not known"} {
		if _, err := fetchArchive(t, unmarked(t, "caf\x82.png", nil), with); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", with, err)
		}
	}
}

func TestAnAddressThatIsNotUTF8NamesItsFileAsTyped(t *testing.T) {
	address, _ := serve(t, whole)
	saved, err := run(t, "url: '%s/caf%%E9.bin', sha256: %s", address, digest(content))
	if err != nil || filepath.Base(saved) != "caf%E9.bin" {
		t.Errorf("got %q, %v", saved, err)
	}
}
