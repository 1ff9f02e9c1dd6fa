package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

// A selection says which entries are unpacked, and where.
type selection struct {
	include  []string
	strip    int
	encoding encoding.Encoding // of names, or nil
}

// target is an entry's path below the folder, or "" if it is not wanted.
func (s selection) target(name string) (string, error) {
	name = path.Clean(name)
	if !filepath.IsLocal(name) {
		return "", errors.New("it would land outside the folder, so the archive is refused")
	}
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(nfc.Of(pattern), nfc.Of(name)) }
	if len(s.include) > 0 && !slices.ContainsFunc(s.include, matches) {
		return "", nil
	}
	parts := strings.Split(name, "/")
	if len(parts) <= s.strip {
		return "", errors.New("strip would leave it no name; lower strip, or leave it out with include")
	}
	return path.Join(parts[s.strip:]...), nil
}

type unpacker struct {
	selection
	root        *os.Root
	limit, used int64
	// sources holds the entry that each file came from.
	sources map[string]string
}

// unpack writes only plain files, and only below folder.
func unpack(ctx context.Context, job *stage.Job, archive *os.File, folder string, wanted selection, limit int64) error {
	info, err := archive.Stat()
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	u := unpacker{selection: wanted, root: root, limit: limit, sources: map[string]string{}}
	example := ""
	names := &nameDecoder{given: wanted.encoding}
	err = walk(io.NewSectionReader(interruptible{ctx, archive}, 0, info.Size()), names, func(e entry) error {
		if e.mode.IsDir() {
			return nil
		}
		example = e.name
		if err := u.extract(e); err != nil {
			return fmt.Errorf("%q: %w", e.name, err)
		}
		return nil
	})
	if names.guessed != "" {
		job.Warnf("the archive does not say how its names are encoded, so they were read as cp437, like %q; "+
			"if that looks wrong, set encoding", names.guessed)
	}
	switch {
	case err != nil:
		return fmt.Errorf("unpacking: %w", err)
	case example == "":
		return errors.New("the archive holds no files")
	case len(u.sources) == 0:
		return fmt.Errorf("include matches nothing in the archive, whose paths are like %q", example)
	}
	job.Logf("unpacked %d files", len(u.sources))
	return nil
}

func (u *unpacker) extract(e entry) error {
	const leastOnDisk = 512 // so that empty files count towards the limit too
	name, err := u.target(e.name)
	if err != nil || name == "" {
		return err
	}
	if !e.mode.IsRegular() {
		return errors.New("it is a symbolic link or a device, and only files are unpacked; leave it out with include")
	}
	if earlier, taken := u.sources[name]; taken && earlier != path.Clean(e.name) {
		return fmt.Errorf("strip would put it where %q is", earlier)
	}
	if u.encoding != nil && strings.ContainsRune(name, utf8.RuneError) { // two such names could become one
		return errors.New("its name is not in the encoding that was given")
	}
	if e.sameAs != "" {
		e, err = u.resolve(e)
		if err != nil || e.sameAs == name {
			return err
		}
	}
	if e.size > u.limit-u.used-leastOnDisk {
		return fmt.Errorf("with it the archive unpacks to more than max_size (%s); raise that if you expect it to",
			humanize.Bytes(uint64(u.limit)))
	}
	u.used = u.used + e.size + leastOnDisk
	u.sources[name] = path.Clean(e.name)
	from, err := e.open() // gives no more than e.size
	if err != nil {
		return err
	}
	defer from.Close()
	if err := u.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	to, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666|e.mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// resolve makes a hard link a copy of the file that was unpacked before it.
func (u *unpacker) resolve(link entry) (entry, error) {
	name, _ := u.target(link.sameAs)
	var info fs.FileInfo
	err := fmt.Errorf("it is a link to %q, which was not unpacked", link.sameAs)
	if u.sources[name] == path.Clean(link.sameAs) {
		info, err = u.root.Stat(name)
	}
	if err != nil {
		return link, err
	}
	link.sameAs = name
	link.size = info.Size()
	link.open = func() (io.ReadCloser, error) { return u.root.Open(name) }
	return link, nil
}

// interruptible stops reading when its context ends, even in the middle of a large entry.
type interruptible struct {
	ctx  context.Context
	file *os.File
}

func (r interruptible) ReadAt(p []byte, at int64) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.file.ReadAt(p, at)
}
