package key

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/hive"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// A Port is an input as the job sees it. Both the key and the job's folder are
// made from this, so neither can hold what the other lacks.
type Port struct {
	Name  string
	Path  string // the value of a command's variable
	Table bool
	Files []Placed
}

// A Placed is a file or folder at a port.
type Placed struct {
	content.Item
	// Place is its path in a command's folder, or below a kind's port.
	Place string
	// Also is a second place, for one of the project's files in a list.
	Also   string
	Labels []ref.Label
	// Found is set for the user's files; the others are in the store.
	Found *source.Found
	// Origin is the path, or the job and port, that it came from. No job sees it.
	Origin string
	// Link is set if a command asked for symbolic links.
	Link bool
	// Within is the digest of the stored folder that it is one file of, if so. No job sees it.
	Within content.Digest
	// InParts marks a table that Fovea has cut.
	InParts bool

	item int
}

// Partitions is the folders named COLUMN=VALUE, each with its slash, in the place of one of the user's files or folders.
// They are all that a table's reader learns of that place.
func (f Placed) Partitions() string {
	if f.Found == nil {
		return ""
	}
	place := f.Place
	if f.Mode == content.Folder {
		place += "/"
	}
	partitions, _ := hive.Split(place)
	return partitions
}

// See lays out an input, given what each of its sources holds.
func See(job *graph.Job, in graph.Input, files []Placed) Port {
	port := Port{Name: in.Port, Table: in.Table, Files: files}
	for i, s := range in.Sources {
		files[i].Labels, files[i].item = s.Gathered, s.Item
		files[i].Link, files[i].InParts = s.Link && job.Command != nil && !in.Table, s.InParts
	}
	// A list of one folder, perhaps with exclusions, is that folder.
	single := len(files) == 1 && len(files[0].Labels) == 0 &&
		(!in.Many || files[0].Found != nil && files[0].Found.Glob == "" && files[0].Mode == content.Folder)
	switch {
	case !single:
		spread(files)
	case job.Command != nil || files[0].Mode != content.Folder:
		files[0].Place = files[0].Name
	}
	if job.Command == nil {
		return port
	}
	port.Path = graph.InputsFolder + "/" + in.Port
	for i := range files {
		f := &files[i]
		f.Place = path.Join(port.Path, f.Place)
		if f.Found != nil && !f.Found.Temporary && !in.Table && job.Command.Dir != "" {
			if below, err := filepath.Rel(job.Command.Dir, f.Found.Root); err == nil && filepath.IsLocal(below) {
				f.Also = below
			}
		}
	}
	if single {
		f := &files[0]
		f.Place, f.Also = cmp.Or(f.Also, f.Place), ""
		port.Path = f.Place
		if strings.HasPrefix(port.Path, "-") {
			port.Path = "./" + port.Path // or programs would take it for a flag
		}
	}
	return port
}

// spread places the entries of a list side by side: the user's files as they lie
// below their common folder, and outputs by their names, under their points.
// If two entries would meet, each goes in a folder named by its position.
func spread(files []Placed) {
	// Paths in the project and outside it are taken apart, so that no place tells where the project is.
	const inside, outside = -1, -2
	side := func(f Placed) int {
		if f.Origin == "." || strings.HasPrefix(f.Origin, "./") {
			return inside
		}
		return outside
	}
	common := map[int]string{}
	for _, f := range files {
		if f.Found == nil {
			continue
		}
		above := f.Found.Root
		if f.Found.Glob == "" && f.Origin != "." {
			above = filepath.Dir(above)
		}
		shared := cmp.Or(common[side(f)], above)
		for shared != "/" && !strings.HasPrefix(above+"/", shared+"/") {
			shared = filepath.Dir(shared)
		}
		common[side(f)] = shared
	}
	owners, clash := map[string]int{}, false
	claim := func(place string, owner int) {
		top, _, _ := strings.Cut(strings.ToLower(place), "/")
		if other, taken := owners[top]; taken && other != owner {
			clash = true
		}
		owners[top] = owner
	}
	for i, f := range files {
		if f.Found == nil {
			files[i].Place = path.Join(labelPath(f.Labels), f.Name)
			claim(files[i].Place, f.item)
			continue
		}
		place := strings.TrimPrefix(strings.TrimPrefix(f.Found.Root, common[side(f)]), "/")
		files[i].Place = place
		if place != "" {
			claim(place, side(f))
			continue
		}
		for _, item := range f.Found.Listing { // its entries lie in the port's folder itself
			claim(item.Name, side(f))
		}
	}
	if !clash {
		return
	}
	digits := len(strconv.Itoa(files[len(files)-1].item + 1))
	for i, f := range files {
		files[i].Place = path.Join(fmt.Sprintf("%0*d", digits, f.item+1), f.Place)
	}
}

func labelPath(labels []ref.Label) string {
	return strings.Join(xslices.Map(labels, ref.Label.String), "/")
}
