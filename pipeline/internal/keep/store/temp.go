package store

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// Commands' temporary folders are outside the store, because programs make Unix sockets in them: a socket's
// path has at most 104 bytes, and many network file systems cannot hold one.
const (
	tempPrefix = "fovea-"
	// tempFile, in a session's folder, has the path of its temporary folder, for whoever clears up after a crash.
	tempFile = "temp"
	// longestTempBase keeps a command's TMPDIR under 70 bytes.
	longestTempBase = 49
)

// A tempRoot is the folder that holds a session's temporary folders, once one is needed.
type tempRoot struct {
	sync.Mutex
	path string
}

// NewTempDir makes an empty, private folder with a short path. It lasts at most as long as the session.
func (s *Session) NewTempDir() (string, error) {
	s.temp.Lock()
	defer s.temp.Unlock()
	if s.temp.path == "" || !disk.Exists(s.temp.path) { // a system may clean /tmp during a long run
		root := filepath.Join(tempBase(), tempPrefix+rand.Text()[:8])
		if err := disk.Replace(filepath.Join(s.dir, tempFile), []byte(root)); err != nil {
			return "", err
		}
		if err := disk.MkdirPrivate(root); err != nil {
			return "", fmt.Errorf("%w; set TMPDIR to a short path that you can write to", err)
		}
		s.temp.path = root
	}
	dir := filepath.Join(s.temp.path, strconv.FormatInt(s.names.Add(1), 36))
	return dir, disk.MkdirPrivate(dir)
}

func tempBase() string {
	base := os.TempDir()
	info, _ := disk.Stat(base)
	if info.Mode != content.Folder || !filepath.IsAbs(base) || len(base) > longestTempBase {
		return "/tmp"
	}
	return base
}

// withTemp lists a session's temporary folder, if it has one, and then its scratch folder.
func withTemp(session string) []string {
	temp, _ := disk.ReadFile(filepath.Join(session, tempFile)) // absent if it ran no command
	if !strings.HasPrefix(filepath.Base(string(temp)), tempPrefix) {
		return []string{session}
	}
	return []string{string(temp), session}
}

// removeSession may fail on another user's folders, which costs only space.
func removeSession(session string) {
	for _, dir := range withTemp(session) {
		_ = disk.RemoveAll(dir)
	}
}
