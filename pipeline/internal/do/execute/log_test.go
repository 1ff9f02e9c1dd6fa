package execute

import (
	"bytes"
	"slices"
	"testing"
)

func TestSecretsAreHiddenHoweverTheLogIsCut(t *testing.T) {
	t.Setenv("SHORT", "abab")
	t.Setenv("LONG", "ababc-key")
	t.Setenv("FLAG", "1")
	const log, want = "1 aabab ababc-key ababc- aba", "1 a[$SHORT] [$LONG] [$SHORT]c- aba"
	for size := 1; size <= len(log); size++ {
		var out bytes.Buffer
		s := scrub(&out, []string{"SHORT", "LONG", "FLAG", "UNSET"})
		for piece := range slices.Chunk([]byte(log), size) {
			_, _ = s.Write(piece)
		}
		if err := s.flush(); err != nil || out.String() != want {
			t.Errorf("in pieces of %d: %q, %v", size, &out, err)
		}
	}
}
