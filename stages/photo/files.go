package photo

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/litter"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/stages/internal/raster"
)

// A photo is an image file and what has been learnt of it.
type photo struct {
	*stage.File
	id        string
	sidecars  []stage.File // landmark files of the same name
	header    raster.Header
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

func findPhotos(job *stage.Job, files []stage.File) ([]*photo, error) {
	var photos []*photo
	var others []string
	byID := make(map[string]*photo, len(files))
	landmarkFiles := map[string][]stage.File{}
	for i, file := range files {
		stem, extension := split(file.Name)
		switch {
		case strings.Contains("/"+file.Name, "/."): // hidden, as are the ._NAME.jpg that macOS leaves
		case litter.Holds(file.Name):
		case slices.Contains(raster.Extensions, extension):
			if twin := byID[stem]; twin != nil {
				return nil, fmt.Errorf(
					"%s and %s would both have the id %q; rename one, leave it out with \"!PATTERN\", or give a folder that holds both",
					twin.Origin, file.Origin, stem)
			}
			p := &photo{File: &files[i], id: stem}
			byID[stem], photos = p, append(photos, p)
		case landmarkReaders[extension] != nil:
			landmarkFiles[strings.ToLower(stem)] = append(landmarkFiles[strings.ToLower(stem)], file)
		default:
			others = append(others, file.Name)
		}
	}
	if len(photos) == 0 {
		return nil, fmt.Errorf("none of the %d files is an image; their names must end in one of %s",
			len(files), strings.Join(raster.Extensions, " "))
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
	slices.SortFunc(photos, func(a, b *photo) int { return cmp.Compare(a.Name, b.Name) })
	return photos, nil
}

// firstFew lists the first few names.
func firstFew(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
