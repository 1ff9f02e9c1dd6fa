package disk

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
)

// Perm is the permission of a user's own copy, before the umask.
func Perm(mode content.Mode) fs.FileMode {
	if mode == content.Executable {
		return 0o777
	}
	return 0o666
}

type stoppable struct {
	ctx context.Context
	io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.Reader.Read(p)
}

// Hash reads a file.
func Hash(ctx context.Context, path string) (content.Digest, int64, error) {
	file, info, err := openNoted(path, 0)
	if err != nil {
		return content.Digest{}, 0, err
	}
	defer file.Close()
	digest, size, err := content.Copy(io.Discard, stoppable{ctx, file})
	if err != nil || size > threshold.WaitForTick { // too much to read again; the index of digests will stand for it next time
		spoilTrace()
	}
	noteContent(askFresh, path, info, func() content.Digest { return digest })
	return digest, size, err
}

// Stream writes a file's bytes to another place.
func Stream(ctx context.Context, path string, to io.Writer) error {
	file, err := Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = content.Stream(to, stoppable{ctx, file})
	return err
}

// Reflink makes a copy that shares its blocks, and reports whether the file system could. Tests replace it.
var Reflink = reflink

// Copy makes a new file, and returns the digest of the bytes that went into it.
func Copy(ctx context.Context, from, to string, perm fs.FileMode) (content.Digest, int64, error) {
	source, err := Open(from)
	if err != nil {
		return content.Digest{}, 0, err
	}
	defer source.Close()
	return Save(ctx, source, to, perm)
}

// Save makes a new file of a stream, and returns its digest.
func Save(ctx context.Context, from io.Reader, to string, perm fs.FileMode) (content.Digest, int64, error) {
	file, err := Create(to, perm)
	if err != nil {
		return content.Digest{}, 0, err
	}
	digest, size, err := content.Copy(file, stoppable{ctx, from})
	return digest, size, errors.Join(err, file.Close())
}
