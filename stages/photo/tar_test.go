package photo

import (
	"archive/tar"
	"slices"
	"strings"
	"testing"
)

// tarOf takes names and contents in turn.
func tarOf(t *testing.T, members ...string) string {
	var file strings.Builder
	archive := tar.NewWriter(&file)
	for pair := range slices.Chunk(members, 2) {
		if err := archive.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1]))}); err != nil {
			t.Fatal(err)
		}
		_, _ = archive.Write([]byte(pair[1])) // Close reports a failure
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestTarsGiveTheirSamples(t *testing.T) {
	shard := tarOf(t, "./a.cls", "3\r\n", "./a.pgm", blank, "a.json", `{"id": "007", "score": 0.5, "tags": ["x"]}`, "._a.pgm", "x",
		"../b.PGM", blank, "b.txt", "\ufeffa cat\n", "b.cls", "12", "c.pgm", blank)
	table, err := files{"in/0.tar": shard}.run(t, "formats: all")
	want := `id cls json_id score tags txt landmarks|a 3 007 0.5 ["x"]  []|b 12    a cat []|c      []`
	if err != nil || text(table) != want {
		t.Fatalf("%v: %s", err, text(table))
	}

	table, err = files{"in/0.tar": tarOf(t, "a.pgm", blank, "a.json", `{"label": "cat"}`), "in/dog/b.pgm": blank}.run(t, "formats: all")
	if want := "id label landmarks|a cat []|dog/b dog []"; err != nil || text(table) != want {
		t.Errorf("%v: %s", err, text(table))
	}

	cut := files{"in/0.tar": shard[:len(shard)-1024-300], "in/1.tar": tarOf(t, "d.pgm", blank, "d.json", "[1]")}
	_, err = cut.run(t, "formats: all")
	for _, want := range []string{"2 of 4 files", "0.tar: this tar file is cut short or damaged after 2", "1.tar/d.pgm: its .json"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is not in: %v", want, err)
		}
	}
}
