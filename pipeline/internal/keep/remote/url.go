package remote

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// A URL is a remote's address as [Parse] spells it. It holds no credentials.
type URL string

// Off is the choice of no remote, over one that is named elsewhere.
const Off URL = "off"

// Parse reads s3://BUCKET/PREFIX, file:///FOLDER, off, or a path, which may be relative to dir.
func Parse(text, dir string) (URL, error) {
	text = strings.TrimSpace(text)
	switch {
	case URL(text) == Off:
		return Off, nil
	case filepath.IsAbs(text):
		return folderURL(text), nil
	case source.IsPath(text):
		return folderURL(filepath.Join(dir, text)), nil
	}
	// No message repeats the text, which may hold a key.
	scheme, rest, _ := strings.Cut(text, "://")
	host, below, _ := strings.Cut(rest, "/")
	scheme = strings.ToLower(scheme)
	switch {
	case scheme == "s3" && (strings.Contains(host, ":") || strings.ContainsAny(rest, "@?")):
		return "", errors.New("a remote's URL takes no keys, port or options; " +
			"set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL")
	case strings.Contains(text, "$") || strings.HasPrefix(rest, "~") || strings.HasPrefix(text, "~"):
		return "", errors.New("~ and $ are not expanded in a remote; write it out, or set FOVEA_REMOTE")
	case scheme == "s3":
		if err := s3utils.CheckValidBucketName(host); err != nil {
			return "", fmt.Errorf("the remote's bucket: %w", err)
		}
		return URL(strings.TrimSuffix("s3://"+host+path.Clean("/"+below), "/")), nil
	case scheme == "file" && (host == "" || host == "localhost") && below != "":
		folder, err := url.PathUnescape("/" + below)
		if err != nil {
			return "", errors.New("in a file:// URL, % is written %25; or give the plain path")
		}
		return folderURL(folder), nil
	case scheme == "file":
		return "", errors.New("a folder's URL has three slashes, as in file:///shared/cache; " +
			"a relative one is a plain path, such as ../cache")
	case scheme == "http" || scheme == "https":
		return "", errors.New("write the remote as s3://BUCKET/PREFIX, and put the server's address in AWS_ENDPOINT_URL")
	}
	return "", errors.New("a remote is s3://BUCKET/PREFIX, file:///FOLDER, a path that starts with ./, ../ or /, or off")
}

func folderURL(folder string) URL {
	return URL((&url.URL{Scheme: "file", Path: filepath.Clean(folder)}).String())
}

// Folder is the path of a file:// remote, or "".
func (u URL) Folder() string {
	if escaped, is := strings.CutPrefix(string(u), "file://"); is {
		folder, _ := url.PathUnescape(escaped) // Parse escaped it
		return folder
	}
	return ""
}

// open makes a folder only if create is set, and never a bucket.
func (u URL) open(create bool) (backend, error) {
	if dir := u.Folder(); dir != "" {
		return openFolder(dir, create)
	}
	if rest, is := strings.CutPrefix(string(u), "s3://"); is {
		name, prefix, _ := strings.Cut(rest, "/")
		return openBucket(name, prefix)
	}
	return nil, errors.New("it names neither a folder nor a bucket")
}
