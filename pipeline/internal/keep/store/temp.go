package store

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// Programs make Unix sockets in their temporary folder, and a socket's path has at most 104 bytes.
// So a command reaches its own through a link with a short path.
const (
	tempPrefix = "fovea-"
	// tempFile, in a session's folder, has the path of its temporary folder, for whoever clears up after a crash.
	tempFile = "temp"
	// longestTempBase keeps a command's TMPDIR under 70 bytes.
	longestTempBase = 45
)

// A tempRoot is the folder that holds a session's temporary folders, once one is needed.
type tempRoot struct {
	sync.Mutex
	path string
	// sockets is set if the store's file system can hold them.
	sockets bool
}

// ShortPath returns one for a folder in the store, and what to remove afterwards, which is otherwise removed with the session.
// If the store cannot hold a socket, it is that of another folder.
func (s *Session) ShortPath(folder string) (short, link string, _ error) {
	s.temp.Lock()
	defer s.temp.Unlock()
	if s.temp.path == "" || !disk.Exists(s.temp.path) { // a system may clean /tmp during a long run
		if err := s.makeTempRoot(); err != nil {
			return "", "", err
		}
	}
	link = filepath.Join(s.temp.path, strconv.FormatInt(s.names.Add(1), 36))
	if !s.temp.sockets {
		return link, link, disk.MkdirPrivate(link)
	}
	// The link is to the folder above, since find and du do not follow one that they are given.
	return filepath.Join(link, filepath.Base(folder)), link, disk.Symlink(filepath.Dir(folder), link)
}

func (s *Session) makeTempRoot() error {
	root := filepath.Join(tempBase(), tempPrefix+rand.Text()[:8])
	if err := disk.Replace(filepath.Join(s.dir, tempFile), []byte(root)); err != nil {
		return err
	}
	if err := disk.MkdirPrivate(root); err != nil {
		return fmt.Errorf("%w; set TMPDIR to a short path that you can write to", err)
	}
	s.temp.path = root
	if err := disk.Symlink(s.dir, root+"/session"); err != nil {
		return nil //nolint:nilerr // without links, commands get folders of their own
	}
	probe, err := net.Listen("unix", root+"/session/socket")
	s.temp.sockets = err == nil && probe.Close() == nil
	return nil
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
