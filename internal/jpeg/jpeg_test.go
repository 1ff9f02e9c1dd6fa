package jpeg

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

func read(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func fixtures(t testing.TB) map[string][]byte {
	files := map[string][]byte{}
	for line := range strings.Lines(string(read(t, "pillow.txt"))) {
		name := strings.Fields(line)[0]
		files[name] = read(t, name)
	}
	return files
}

func TestPixelsEqualPillows(t *testing.T) {
	for line := range strings.Lines(string(read(t, "pillow.txt"))) {
		var name string
		var shrink, height, width int
		var grey bool
		var sum uint32
		if _, err := fmt.Sscan(line, &name, &shrink, &grey, &height, &width, &sum); err != nil {
			t.Fatal(err)
		}
		for _, k := range []kernels{portable, best} {
			m, err := decode(read(t, name), shrink, grey, k)
			if err != nil || m.Height != height || m.Width != width || crc32.ChecksumIEEE(m.Bytes) != sum {
				t.Errorf("%s at 1/%d, grey %t: other pixels, %dx%d: %v", name, shrink, grey, m.Height, m.Width, err)
			}
		}
	}
}

func TestACutFileIsRefusedOrWhole(t *testing.T) {
	for name, file := range fixtures(t) {
		for _, shrink := range []int{1, 8} {
			want, _ := Decode(file, shrink, false)
			for size := len(file) - 1; size >= 0; size -= 1 + (len(file)-size)/50 {
				got, err := Decode(file[:size], shrink, false)
				if err == nil && !bytes.Equal(got.Bytes, want.Bytes) || err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
					t.Errorf("the first %d of the %d bytes of %s, at 1/%d: %v", size, len(file), name, shrink, err)
					break
				}
			}
		}
	}
}

func TestALostHalfIsRefusedHoweverItIsMadeUp(t *testing.T) {
	for _, name := range []string{"quality_100.jpg", "restarts.jpg", "quality_100_progressive.jpg"} {
		file := read(t, name)
		half := file[: len(file)*2/3 : len(file)*2/3]
		for what, end := range map[string][]byte{"zeros": make([]byte, 10*len(file)), "an end marker": {0xff, endOfImage}} {
			if _, err := Decode(append(half, end...), 1, false); err == nil {
				t.Errorf("%s was accepted with %s in place of its end", name, what)
			}
		}
	}
}

func TestAnAbsurdSizeAllocatesNothing(t *testing.T) {
	for name, marker := range map[string]byte{"grey.jpg": baselineFrame, "restarts_progressive.jpg": progressiveFrame} {
		file := read(t, name)
		copy(file[bytes.Index(file, []byte{0xff, marker})+5:], "\xff\xff\xff\xff")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Decode(file, 1, false)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, io.ErrUnexpectedEOF) || used > 1<<20 {
			t.Errorf("%s: %v, after %d bytes", name, err, used)
		}
	}
}

func TestAFeatureThatIsNotReadIsNamed(t *testing.T) {
	if _, err := Inspect(bytes.NewReader(read(t, "arithmetic.refused"))); !errors.Is(err, UnsupportedError("arithmetic coding")) {
		t.Error(err)
	}
}

// checkAgreement also finds a panic.
func checkAgreement(t *testing.T, file []byte, shrink int) {
	header, err := Inspect(bytes.NewReader(file))
	if err != nil {
		return
	}
	want, wantErr := decode(file, shrink, false, portable)
	got, err := decode(file, shrink, false, best)
	if !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
		t.Errorf("the assembly and the portable code differ on %x", file)
	}
	if err == nil && len(got.Bytes) != ceilDiv(header.Height, shrink)*ceilDiv(header.Width, shrink)*got.Channels {
		t.Errorf("%d bytes came of %x", len(got.Bytes), file)
	}
}

func TestSpoiltFiles(t *testing.T) {
	for _, file := range fixtures(t) {
		random := rand.New(rand.NewPCG(1, uint64(len(file))))
		for range 200 {
			spoilt := bytes.Clone(file)
			for range 1 + random.IntN(3) {
				spoilt[random.IntN(len(spoilt))] = byte(random.Uint32())
			}
			checkAgreement(t, spoilt, 1<<random.IntN(4))
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, file := range fixtures(f) {
		f.Add(file, byte(len(file)))
	}
	f.Fuzz(func(t *testing.T, file []byte, scale byte) { checkAgreement(t, file, 1<<(scale%4)) })
}
