package fetch

import (
	"archive/tar"
	"archive/zip"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// An entry is one name in an archive.
type entry struct {
	name string
	mode fs.FileMode
	size int64
	// sameAs, for tar's hard links, is an earlier entry with the same content.
	sameAs string
	open   func() (io.ReadCloser, error)
}

// walk visits the entries of an archive, whose first bytes tell its format.
func walk(archive *io.SectionReader, names *nameDecoder, visit func(entry) error) error {
	var magic [4]byte
	n, _ := archive.ReadAt(magic[:], 0)
	switch start := string(magic[:n]); {
	case start == "PK\x03\x04", start == "PK\x05\x06":
		return walkZip(archive, names, visit)
	case strings.HasPrefix(start, "BZh"):
		return walkTar(bzip2.NewReader(archive), names, visit)
	case strings.HasPrefix(start, "\x1f\x8b"):
		unzipped, err := gzip.NewReader(archive)
		if err != nil {
			return err
		}
		return walkTar(unzipped, names, visit)
	}
	return walkTar(archive, names, visit)
}

// Both readers report ErrInsecurePath or not by a setting of the environment; the visitor checks paths either way.

func walkZip(archive *io.SectionReader, names *nameDecoder, visit func(entry) error) error {
	reader, err := zip.NewReader(archive, archive.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	for _, file := range reader.File {
		const encrypted, namedInUTF8 = 1, 1 << 11
		name := file.Name
		if file.Flags&namedInUTF8 == 0 {
			name = names.inZip(name, file.Extra) // first, since in Shift JIS half of a letter may be a backslash
		}
		name = strings.ReplaceAll(name, `\`, "/")
		e := entry{name: name, mode: file.Mode(), size: int64(min(file.UncompressedSize64, 1<<62)), open: file.Open}
		if strings.HasSuffix(e.name, "/") {
			e.mode = fs.ModeDir
		}
		if file.Flags&encrypted != 0 {
			return fmt.Errorf("%q needs a password; unpack the archive in a command of your own", e.name)
		}
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

func walkTar(stream io.Reader, names *nameDecoder, visit func(entry) error) error {
	reader := tar.NewReader(stream)
	for first := true; ; first = false {
		header, err := reader.Next()
		switch {
		case err == io.EOF:
			return nil
		case errors.Is(err, tar.ErrInsecurePath):
		case err != nil && first:
			return errors.New("it is not a zip, tar, tar.gz or tar.bz2 archive; leave unpack out to keep it as it is")
		case err != nil:
			return err
		case header.Typeflag == tar.TypeXGlobalHeader: // git archive's note of its commit
			continue
		}
		e := entry{name: names.inTar(header.Name), mode: header.FileInfo().Mode(), size: header.Size}
		e.open = func() (io.ReadCloser, error) { return io.NopCloser(reader), nil }
		if header.Typeflag == tar.TypeLink {
			e.sameAs = names.inTar(header.Linkname)
		}
		if err := visit(e); err != nil {
			return err
		}
	}
}
