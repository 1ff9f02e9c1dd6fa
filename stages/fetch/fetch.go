// Package fetch holds the kind that downloads a file.
package fetch

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/pipeline/stage"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{fetchKind} }

var fetchKind = stage.Define[fetch]("fetch", "Downloads a file, checks its SHA-256 and, if asked, unpacks it. A broken download resumes.")

type fetch struct {
	Files    stage.OutFile `port:"files" doc:"The file, or the folder that it was unpacked into."`
	URL      []string      `param:"url" doc:"An http or https address, or a list of mirrors to try in order."`
	SHA256   string        `param:"sha256" doc:"The file's digest, as 64 hexadecimal digits. With unknown, the job fails and tells it."`
	Name     *string       `param:"name" doc:"What to call the output. Left out, the end of the first URL's path, or files for a folder."`
	Unpack   bool          `param:"unpack" default:"false" doc:"Unpack a zip, tar, tar.gz or tar.bz2 archive."`
	Include  []string      `param:"include" default:"[]" doc:"Unpack only the paths that match one of these patterns, such as data/**/*.jpg."`
	Strip    int           `param:"strip" default:"0" min:"0" doc:"How many leading folders to drop from each path that is unpacked."`
	Encoding *string       `param:"encoding" doc:"The encoding of names in an archive that does not state it, such as cp850, shift_jis or gbk. Left out, UTF-8, or else cp437 in a zip."`
	MaxSize  string        `param:"max_size" default:"20 GB" doc:"The most to download, and the most to unpack."`
	Tries    int           `param:"tries" default:"4" min:"1" max:"100" doc:"How many times in a row an address may fail without progress."`
}

func (f *fetch) Check() error {
	if len(f.URL) == 0 {
		return errors.New("url needs an address")
	}
	for _, address := range f.URL {
		if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("url must be an address that starts with http:// or https://; " +
				"a file on this machine needs no fetch, so give its path as an input")
		}
	}
	if digest, err := hex.DecodeString(f.SHA256); (err != nil || len(digest) != 32) && f.SHA256 != "unknown" {
		return fmt.Errorf("sha256 is 64 hexadecimal digits, not %q; write unknown to be told them", f.SHA256)
	}
	if size, err := humanize.ParseBytes(f.MaxSize); err != nil || size == 0 || size > 1<<60 || strings.Contains(f.MaxSize, ",") {
		return fmt.Errorf("max_size is a size such as 500 MB, not %q", f.MaxSize)
	}
	if f.Name != nil && !plain(*f.Name) {
		return fmt.Errorf("name must be a plain file name, not %q", *f.Name)
	}
	if !f.Unpack && (len(f.Include) > 0 || f.Strip > 0) {
		return errors.New("include and strip need unpack: true")
	}
	if !f.Unpack && f.Encoding != nil {
		return errors.New("encoding is that of the names in an archive, and needs unpack: true")
	}
	for _, pattern := range f.Include {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("include: %q has a bracket that is not closed", pattern)
		}
	}
	_, err := f.selection()
	return err
}

func (f *fetch) selection() (wanted selection, err error) {
	wanted = selection{include: f.Include, strip: f.Strip}
	if f.Encoding != nil {
		wanted.encoding, err = findEncoding(*f.Encoding)
	}
	return wanted, err
}

func plain(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.Contains(name, "/")
}

func (f *fetch) name() string {
	first, _ := url.Parse(f.URL[0]) // Check has parsed it
	switch last := path.Base(first.Path); {
	case f.Name != nil:
		return *f.Name
	case f.Unpack:
		return "files"
	case !utf8.ValidString(last):
		return url.PathEscape(last)
	case plain(last):
		return last
	}
	return "download"
}

func (f *fetch) Run(ctx context.Context, job *stage.Job) error {
	output, err := f.Files.Path(f.name())
	if err != nil {
		return err
	}
	saved := output
	if f.Unpack {
		saved += ".archive"
		defer os.Remove(saved)
	}
	file, err := os.Create(saved)
	if err != nil {
		return err
	}
	defer file.Close()
	limit, _ := humanize.ParseBytes(f.MaxSize)
	if err := f.fromAnyMirror(ctx, job, file, int64(limit)); err != nil {
		return err
	}
	if f.Unpack {
		wanted, _ := f.selection() // Check has made it
		err = unpack(ctx, job, file, output, wanted, int64(limit))
	}
	return cmp.Or(err, file.Close())
}

func (f *fetch) fromAnyMirror(ctx context.Context, job *stage.Job, file *os.File, limit int64) error {
	var failures []error
	for _, address := range f.URL {
		d := download{job: job, address: address, file: file, limit: limit}
		err := d.run(ctx, f.Tries)
		if err == nil {
			err = d.verify(f.SHA256)
		}
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		failures = append(failures, fmt.Errorf("%s: %w", redacted(address), err))
		if len(failures) < len(f.URL) {
			job.Logf("%v; trying the next mirror", failures[len(failures)-1])
		}
	}
	return errors.Join(failures...)
}

// redacted is an address without the parts that may hold a password or a token.
func redacted(address string) string {
	u, _ := url.Parse(address)
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String()
}
