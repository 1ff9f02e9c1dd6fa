package photo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/litter"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

// A photo is an image file and what has been learnt of it.
type photo struct {
	*stage.File
	id       string
	sidecars []stage.File // landmark files of the same name
	// member is set for an image in a tar file, which is then what Path names.
	member   *member
	header   raster.Header
	fileSize int
	// fault is why it cannot be read.
	fault     string
	landmarks []float64
	// pointNames holds what each column that could name points calls each landmark.
	pointNames map[string][]string
}

// open names the file in any error from read.
func open(f stage.File, read func(*os.File) error) error {
	file, err := os.Open(f.Path)
	if err == nil {
		defer file.Close()
		err = read(file)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Origin, err)
	}
	return nil
}

// split gives a name's stem, and its extension in lower case.
func split(name string) (stem, extension string) {
	return strings.TrimSuffix(name, path.Ext(name)), extensionOf(name)
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

var (
	usualExtensions = []string{".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm"}
	// These are pictures too, so a user would miss them.
	unreadExtensions = []string{".heic", ".heif", ".avif", ".jxl", ".jp2", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"}
)

// isHidden covers the ._NAME.jpg that macOS leaves.
func isHidden(name string) bool { return strings.Contains("/"+name, "/.") || litter.Holds(name) }

func (im *importer) findPhotos(ctx context.Context, job *stage.Job) ([]*photo, error) {
	files, extensions := im.Files.Files, usualExtensions
	if im.Formats == "all" {
		extensions = raster.Extensions
	}
	var photos []*photo
	var others, unasked, unread []string
	landmarkFiles := map[string][]stage.File{}
	for i, file := range files {
		stem, extension := split(file.Name)
		switch {
		case isHidden(file.Name):
		case slices.Contains(extensions, extension):
			photos = append(photos, &photo{File: &files[i], id: stem})
		case extension == ".tar" && im.Formats == "all":
			members, err := readTar(ctx, file)
			if err != nil {
				return nil, err
			}
			photos = append(photos, members...)
		case extension == ".tar" || slices.Contains(raster.Extensions, extension):
			unasked = append(unasked, file.Name)
		case slices.Contains(unreadExtensions, extension):
			unread = append(unread, file.Name)
		case landmarkReaders[extension] != nil:
			landmarkFiles[strings.ToLower(stem)] = append(landmarkFiles[strings.ToLower(stem)], file)
		default:
			others = append(others, file.Name)
		}
	}
	if len(unasked) > 0 {
		job.Warnf("passed over %s; to read WebP, GIF, JFIF and tar files, set formats: all", firstFew(unasked))
	}
	if len(unread) > 0 {
		job.Warnf("passed over %s; HEIC, AVIF, JPEG XL, JPEG 2000 and raw files are not read, so save them as JPEG", firstFew(unread))
	}
	if len(photos) == 0 {
		return nil, fmt.Errorf("none of the %d files is an image; their names must end in one of %s",
			len(files), strings.Join(extensions, " "))
	}
	if len(others) > 0 {
		job.Logf("passed over, as not images: %s", firstFew(others))
	}
	for _, p := range photos {
		p.sidecars = landmarkFiles[strings.ToLower(p.id)]
		// Letter case matters only where it tells two files apart.
		exact := xslices.Filter(p.sidecars, func(f stage.File) bool { return strings.HasPrefix(f.Name, p.id) })
		if len(exact) > 0 {
			p.sidecars = exact
		}
	}
	slices.SortStableFunc(photos, func(a, b *photo) int { return cmp.Compare(a.Name, b.Name) })
	return photos, nil
}

func checkIDs(photos []*photo) error {
	byID := make(map[string]*photo, len(photos))
	for _, p := range photos {
		if twin := byID[p.id]; twin != nil {
			return fmt.Errorf(
				"%s and %s would both have the id %q; rename one, leave it out with \"!PATTERN\", or give a folder that holds both",
				twin.Origin, p.Origin, p.id)
		}
		byID[p.id] = p
	}
	return nil
}

// firstFew lists the first few names.
func firstFew(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
