package source

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A second write within one tick leaves the stamp as it was. No test can time
// that, so this one claims the old stamp for the new bytes.
func TestADigestIsTrustedOnlyIfReadATickAfterItsStampWasSeen(t *testing.T) {
	for age, want := range map[time.Duration]string{-time.Hour: "new", time.Hour: "old"} {
		dir := t.TempDir()
		path, index := filepath.Join(dir, "file"), filepath.Join(dir, "index")
		write := func(text string) disk.Info {
			err := os.WriteFile(path, []byte(text), 0o666)
			info, statErr := disk.Stat(path)
			if err != nil || statErr != nil {
				t.Fatal(err, statErr)
			}
			return info
		}
		first, info := NewDigests(index, dir), write("old")
		if _, err := first.Of(t.Context(), path, &info, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		first.Save()
		write("new")
		if got, err := NewDigests(index, dir).Of(t.Context(), path, &info, time.Now()); err != nil || got != content.Of([]byte(want)) {
			t.Errorf("with a stamp first seen %v before, the digest is not that of the %s bytes: %v", age, want, err)
		}
	}
}
