package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"html/template"
	"os"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/encoded"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
	"github.com/fovea-dag/fovea/pipeline/internal/look/view"
)

var mediaTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml", ".gif": "image/gif",
}

// A picture is always the source of an img, where an SVG can neither run a script nor fetch anything.
type picture struct {
	ID, Alt string
	source  template.URL
}

// Source gives the bytes once. The page's script copies them to the picture's other places.
func (p *picture) Source() (source template.URL) {
	source, p.source = p.source, ""
	return source
}

// A figure stands in the gallery, for itself or for a whole sweep.
type figure struct {
	*picture
	Name, Doc, Link, Mark string
	More                  int
}

type gallery struct {
	left  int
	known map[content.Digest]*picture
}

// add returns nil for a picture that cannot be made, or that there is no room for.
func (g *gallery) add(digest content.Digest, alt string, encode func() (media string, data []byte)) *picture {
	const least = 10_000
	if p, known := g.known[digest]; known || g.left < least {
		return p
	}
	g.known[digest] = nil
	media, data := encode()
	if data != nil && base64.StdEncoding.EncodedLen(len(data)) <= g.left {
		source := "data:" + media + ";base64," + base64.StdEncoding.EncodeToString(data)
		g.left -= len(source) + strings.Count(source, "+")*len("#43;")
		g.known[digest] = &picture{fmt.Sprint("p", len(g.known)), alt, template.URL(source)}
	} else if data != nil {
		g.left -= least // so that a sweep of pictures that are too large is not all encoded
	}
	return g.known[digest]
}

// inTurns comes to each stage's first job before any stage's second, so that no sweep uses up a budget.
func (b *builder) inTurns(ctx context.Context, use func(*job, *output)) {
	for turn, more := 0, true; more; turn++ {
		more = false
		for _, s := range b.Stages {
			for i := 0; turn < len(s.Jobs) && i < len(s.Jobs[turn].Made) && ctx.Err() == nil; i++ {
				use(s.Jobs[turn], s.Jobs[turn].Made[i])
			}
			more = more || turn+1 < len(s.Jobs)
		}
	}
}

// addPictures embeds the pipeline's own figures, the large ones of a sweep last, and then draws tables.
func (b *builder) addPictures(ctx context.Context) {
	const mostUnfolded, mostFigures, mostOnCover = 4, 48, 5
	g := &gallery{budget - b.spent - drawingBudget, map[content.Digest]*picture{}}
	for _, urgent := range []bool{true, false} {
		b.inTurns(ctx, func(j *job, o *output) {
			if urgent == (j == j.Of.Jobs[0] || o.Size < 30_000) {
				b.addFiles(ctx, g, j, o)
			}
		})
	}
	g.left += drawingBudget
	for i, r := range b.Results {
		if r.reader != nil {
			b.Results[i].Chart = g.add(content.Of([]byte(r.Name)), "A chart of "+r.Name, func() (string, []byte) {
				return render(view.Draw(r.reader, query.Query{Limit: -1}, "", 0))
			})
		}
	}
	b.inTurns(ctx, func(j *job, o *output) { addDrawing(g, j, o) })
	unpictured := 0
	for _, s := range b.Stages {
		for i, j := range s.Jobs {
			for _, o := range j.Made {
				j.Unpictured = j.Unpictured || o.Unpictured
				if o.Unpictured && len(o.Pictures) == 0 && (s.Count <= mostUnfolded || i == 0) {
					unpictured++
				}
				for _, p := range o.Pictures {
					j.Thumb = cmp.Or(j.Thumb, p)
					switch {
					case o.reader != nil:
					case s.Count <= mostUnfolded:
						b.Figures = append(b.Figures, figure{p, j.Name, s.Doc, b.link(j.Name), j.Mark, 0})
					case i == 0 && p == j.Thumb:
						b.Figures = append(b.Figures, figure{p, j.Name, s.Doc, b.link(s.Name), j.Mark, s.Count - 1})
					}
				}
			}
		}
	}
	b.MoreFigures = unpictured + max(0, len(b.Figures)-mostFigures)
	b.Figures = b.Figures[:min(len(b.Figures), mostFigures)]
	places := map[string]int{}
	for _, f := range b.Figures { // the cover takes the largest file of each stage or study
		if f.Mark != "" { // the cover has no captions
			continue
		}
		outer, _, _ := strings.Cut(f.Name, "/")
		i, known := places[outer]
		if !known && len(b.Cover) < mostOnCover {
			places[outer] = len(b.Cover)
			b.Cover = append(b.Cover, f)
		} else if known && len(f.source) > len(b.Cover[i].source) {
			b.Cover[i] = f
		}
	}
}

func (b *builder) addFiles(ctx context.Context, g *gallery, j *job, o *output) {
	const mostOfFolder, largestKept, largestRead = 6, 120_000, 1 << 20
	if o.reader != nil {
		return
	}
	files, _ := artifact.Output(b.finder.Cache, o.Port, j.Job).Files(ctx, 0) // the panel says if they are lost
	files = slices.DeleteFunc(files, func(f artifact.File) bool { return mediaTypes[f.Ext()] == "" })
	if len(files) > mostOfFolder {
		if o.attach(g.add(o.Digest, j.Name, func() (string, []byte) { return render(view.DrawFiles(files, sheetSize, "")) })) {
			return
		}
	}
	o.Unpictured = len(files) > mostOfFolder
	for _, file := range files[:min(len(files), mostOfFolder)] {
		p := g.add(file.Digest, j.Name+": "+file.Name, func() (string, []byte) {
			if file.Size > largestKept {
				if media, data := photograph(contentOf(file)); data != nil || file.Size > largestRead {
					return media, data
				}
			}
			return mediaTypes[file.Ext()], contentOf(file)
		})
		if !o.attach(p) {
			o.Unpictured = true
		}
	}
}

// attach reports whether there was a picture to attach.
func (o *output) attach(p *picture) bool {
	if p != nil {
		o.Pictures = append(o.Pictures, p)
	}
	return p != nil
}

const sheetSize = 24

// addDrawing draws every table of images, and the features of a stage that is not swept.
func addDrawing(g *gallery, j *job, o *output) {
	if o.reader == nil || o.reader.Len() == 0 {
		return
	}
	q := query.Query{Limit: sheetSize}
	if !pictures.Has(o.reader.Shape()) {
		q.Limit = 200
		if j.Of.Count > 1 || !view.HasFeatures(o.reader) || strings.Contains(j.Stage, "/") {
			return
		}
	}
	o.attach(g.add(o.Digest, j.Name, func() (string, []byte) { return render(view.Draw(o.reader, q, "", 0)) }))
}

func render(drawing view.Drawing, err error) (media string, data []byte) {
	const dpi = 130
	var file bytes.Buffer
	if err != nil || drawing.WritePNG(&file, dpi) != nil {
		return "", nil
	}
	if file.Len() > 40_000 {
		return photograph(file.Bytes())
	}
	return "image/png", file.Bytes()
}

// contentOf is nil for a file that is lost, or too large to be a picture.
func contentOf(file artifact.File) (data []byte) {
	if file.Size < 256<<20 {
		data, _ = os.ReadFile(file.Path)
	}
	return data
}

// photograph makes an upright JPEG that is no wider than a page.
func photograph(file []byte) (media string, data []byte) {
	const longest, mostPixels = 1280, 64_000_000
	p := pictures.OfFile(encoded.File{Bytes: file})
	if p.Height*p.Width > mostPixels {
		return "", nil
	}
	m, err := p.Read(p.Within(longest))
	if err == nil {
		data, _ = m.JPEG(78) // whole samples cannot fail
	}
	return "image/jpeg", data
}
