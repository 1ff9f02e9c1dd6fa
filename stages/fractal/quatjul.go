package fractal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/julia"
)

var quatjulKind = stage.Define[quatjul]("fractal.quatjul", "Draws quaternion Julia sets by escape time, as Fractint's quatjul does. "+
	"Each pixel iterates q ← q² + c from q = (x, y, zj, zk). With no input it draws a grid of classes, "+
	"in which c1 varies by column, cj by row, "+
	"and ck within a class, labelled by id, class, row, col and exemplar.")

type quatjul struct {
	Parameters stage.In[schemas.Any]    `port:"parameters,optional,each" doc:"One row an image, in place of the grid. Its columns c1, ci, cj, ck, zj and zk, where it has them, override the parameters."`
	Images     stage.Out[schemas.Image] `port:"images" doc:"Grey images of escape times, beside their labels and the six values that made them."`

	C1 float64 `param:"c1" default:"-0.745" doc:"The real part of c, at the centre of the grid."`
	CI float64 `param:"ci" default:"0" doc:"The i part of c."`
	CJ float64 `param:"cj" default:"0.113" doc:"The j part of c, at the centre of the grid."`
	CK float64 `param:"ck" default:"0.05" doc:"The k part of c, at the middle exemplar."`
	ZJ float64 `param:"zj" default:"0" doc:"The j part of the starting point."`
	ZK float64 `param:"zk" default:"0" doc:"The k part of the starting point."`

	C1Step    float64 `param:"c1_step" default:"0.04" doc:"The change in c1 from column to column."`
	CJStep    float64 `param:"cj_step" default:"0.07" doc:"The change in cj from row to row."`
	CKStep    float64 `param:"ck_step" default:"0.015" doc:"The change in ck from exemplar to exemplar."`
	Rows      int     `param:"rows" default:"3" min:"1" max:"1000000" doc:"Rows of classes."`
	Columns   int     `param:"columns" default:"6" min:"1" max:"1000000" doc:"Columns of classes."`
	Exemplars int     `param:"exemplars" default:"7" min:"1" max:"1000000" doc:"Images in a class."`

	Size       int       `param:"size" default:"256" min:"2" max:"16384" doc:"Pixels along each side."`
	Window     []float64 `param:"window" default:"[-2, 2, -1.5, 1.5]" doc:"The x of the left and right pixels, then the y of the bottom and top ones."`
	Iterations int       `param:"iterations" default:"150" min:"2" max:"65536" doc:"Escape times stay below this. Images are uint8 up to 256, and uint16 beyond."`
	Bailout    float64   `param:"bailout" default:"64" above:"0" doc:"A point has escaped once |q|² exceeds this."`
	Inside     int       `param:"inside" default:"1" min:"0" max:"255" doc:"The value of a pixel that never escapes."`
}

// mostImages would take 650 GB at the usual size.
const mostImages = 10_000_000

var setColumns = [...]string{"c1", "ci", "cj", "ck", "zj", "zk"}

func (q *quatjul) Check() error {
	if len(q.Window) != 4 || q.Window[0] == q.Window[1] || q.Window[2] == q.Window[3] {
		return errors.New("window is four numbers that enclose an area: [left, right, bottom, top]")
	}
	if total := float64(q.Rows) * float64(q.Columns) * float64(q.Exemplars); total > mostImages {
		return fmt.Errorf("rows x columns x exemplars is %.0f images, and a grid may have %d; sweep it in smaller ones", total, mostImages)
	}
	return nil
}

func (q *quatjul) Run(ctx context.Context, job *stage.Job) error {
	if err := job.Need(16*float64(q.Size*q.Size), fmt.Sprintf("an image of size %d", q.Size)); err != nil {
		return err
	}
	// Enough images to keep the cores busy, and few enough to keep memory flat.
	piece := min(max(1<<22/(q.Size*q.Size), 1), 64)
	if !q.Parameters.Connected() {
		total := q.Rows * q.Columns * q.Exemplars
		for from := 0; from < total; from += piece {
			if err := q.draw(ctx, job, q.grid(from, min(from+piece, total)), from, total); err != nil {
				return err
			}
		}
		return nil
	}
	all, err := q.Parameters.Read(ctx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(setColumns[:], all.Others.Has) {
		return fmt.Errorf("input parameters has none of the columns %v, so every image would be the same", setColumns)
	}
	for from, total := 0, len(all.Rows); from == 0 || from < total; from += piece {
		if err := q.draw(ctx, job, all.Others.Slice(from, min(from+piece, total)), from, total); err != nil {
			return err
		}
	}
	return nil
}

// A gridImage is the labels of one image of the grid.
type gridImage struct {
	ID       string  `col:"id"`
	Class    int     `col:"class"`
	Row      int     `col:"row"`
	Col      int     `col:"col"`
	Exemplar int     `col:"exemplar"`
	C1       float64 `col:"c1"`
	CJ       float64 `col:"cj"`
	CK       float64 `col:"ck"`
}

// grid labels the images from up to, but not including, to.
func (q *quatjul) grid(from, to int) *schemas.Table {
	var images []gridImage
	centred := func(centre, step float64, i, n int) float64 {
		return centre + float64(step*(float64(2*i-n+1)/2))
	}
	for i := from; i < to; i++ {
		class, exemplar := i/q.Exemplars, i%q.Exemplars
		row, col := class/q.Columns, class%q.Columns
		images = append(images, gridImage{
			fmt.Sprintf("r%dc%de%d", row, col, exemplar), class, row, col, exemplar,
			centred(q.C1, q.C1Step, col, q.Columns),
			centred(q.CJ, q.CJStep, row, q.Rows),
			centred(q.CK, q.CKStep, exemplar, q.Exemplars),
		})
	}
	return schemas.Encode(images)
}

// draw writes an image for each row of table, which starts at row first of total.
func (q *quatjul) draw(ctx context.Context, job *stage.Job, table *schemas.Table, first, total int) error {
	var values [len(setColumns)][]float64
	for c, constant := range [...]float64{q.C1, q.CI, q.CJ, q.CK, q.ZJ, q.ZK} {
		name := setColumns[c]
		values[c] = slices.Repeat([]float64{constant}, table.Len())
		if table.Has(name) {
			cells, err := schemas.Values[*float64](table, name)
			if err != nil {
				return err
			}
			for i, cell := range cells {
				if cell == nil || !num.IsFinite(*cell) {
					return fmt.Errorf("row %d: %s is missing, NaN or infinite; fill it in or leave the row out", first+i+1, name)
				}
				values[c][i] = *cell
			}
		}
		table = table.With(schemas.NewColumn(name, values[c]))
	}
	render := renderAs[uint8]
	if q.Iterations-1 > math.MaxUint8 {
		render = renderAs[uint16]
	}
	view := julia.View{
		Size: q.Size, Left: q.Window[0], Right: q.Window[1], Bottom: q.Window[2], Top: q.Window[3],
		Iterations: q.Iterations, Bailout: q.Bailout, Inside: q.Inside,
	}
	images := make([]schemas.Image, table.Len())
	err := job.Parallel(ctx, len(images), func(i int) error {
		set := julia.Set{C1: values[0][i], CI: values[1][i], CJ: values[2][i], CK: values[3][i], ZJ: values[4][i], ZK: values[5][i]}
		images[i] = render(ctx, set, view)
		return nil
	})
	if err != nil {
		return err
	}
	job.Progress(first+len(images), total)
	return q.Images.Write(images, table)
}

func renderAs[S uint8 | uint16](ctx context.Context, set julia.Set, view julia.View) schemas.Image {
	renderer := julia.NewRenderer(set, view)
	samples := make([]S, view.Size*view.Size)
	for row := 0; row < view.Size && ctx.Err() == nil; row++ {
		line := samples[row*view.Size:]
		for i, count := range renderer.Row(row) {
			line[i] = S(count)
		}
	}
	return schemas.NewImage(view.Size, view.Size, samples)
}
