package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGPUsAreFoundByTheirDevices(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "") // which puts it back afterwards
	if err := os.Unsetenv("CUDA_VISIBLE_DEVICES"); err != nil {
		t.Fatal(err)
	}
	defer func(before string) { devFolder = before }(devFolder)
	for devices, want := range map[string]string{"null": "", "nvidiactl nvidia0 nvidia3": "0,1", "dxg": "0"} {
		devFolder = t.TempDir()
		for _, name := range strings.Fields(devices) {
			if err := os.WriteFile(filepath.Join(devFolder, name), nil, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got := strings.Join(visibleGPUs(), ","); got != want {
			t.Errorf("%s: got %q, want %q", devices, got, want)
		}
	}
}
