package ldr

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/layout"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var designKind = stage.Define[design]("ldr.design", "Gives labelled features the columns that the experiments of study.ldr need. "+
	"They are id (the input's, if it has one); sample, the row's index; class; "+
	"row and col, the class's steps along the grid from 0, or null; exemplar, the row's index in its class; "+
	"group, which names its row of the grid, or else its class; split; dichotomy; "+
	"and familiar, which is the class where row + col is even and null elsewhere. "+
	"Without a grid, the classes count as one row in order of first appearance.")

type design struct {
	Features  stage.In[schemas.Features]  `port:"features" doc:"Vectors with a column of classes."`
	Samples   stage.Out[schemas.Features] `port:"samples" doc:"The same rows, with only those columns beside their features."`
	Label     string                      `param:"label" default:"class" doc:"The column of classes."`
	Grid      []string                    `param:"grid" default:"[]" doc:"The two numeric columns that give each class's row and column, if those are known."`
	Split     string                      `param:"split" default:"" doc:"A column that says train or test. If empty, even exemplars train and odd ones test."`
	Dichotomy string                      `param:"dichotomy" default:"" doc:"The column of labels for the transfer task. If empty, they are (row + col // 2) % 2."`
}

func (d *design) Check() error {
	if len(d.Grid) != 0 && len(d.Grid) != 2 {
		return errors.New("grid names two columns, such as [row, col], or none")
	}
	return nil
}

func (d *design) Run(ctx context.Context, _ *stage.Job) error {
	set, err := samples.Read(ctx, &d.Features)
	if err != nil {
		return err
	}
	classes, err := samples.ReadLabels(set.Others, d.Label)
	if err != nil {
		return err
	}
	if len(classes.Names) < 2 {
		return fmt.Errorf("the column %q must hold at least 2 classes, not %d", d.Label, len(classes.Names))
	}
	rows, cols, err := d.steps(set.Others, classes)
	if err != nil {
		return err
	}
	n := set.Len()
	exemplar, familiar := make([]int, n), xslices.Indices(n)
	seen := make([]int, len(classes.Names))
	group := xslices.Pick(classes.Names, classes.Of)
	for i, class := range classes.Of {
		if len(d.Grid) > 0 {
			group[i] = fmt.Sprint("row ", rows[i])
		}
		exemplar[i] = seen[class]
		seen[class]++
		if (rows[i]+cols[i])%2 != 0 {
			familiar[i] = -1
		}
	}
	split, err := d.split(set.Others, exemplar)
	if err != nil {
		return err
	}
	dichotomy, err := d.dichotomy(set.Others, rows, cols)
	if err != nil {
		return err
	}
	class, _ := set.Others.Column(d.Label) // ReadLabels has found it
	some, err := schemas.NewTable(schemas.Column{Name: "familiar", Array: class.Array}).Take(familiar)
	if err != nil {
		return err
	}
	unknown := slices.Repeat([]bool{len(d.Grid) == 0}, n)
	columns := []schemas.Column{
		schemas.NewColumn("sample", xslices.Indices(n)), {Name: "class", Array: class.Array},
		schemas.NewColumnWithNulls("row", rows, unknown), schemas.NewColumnWithNulls("col", cols, unknown),
		schemas.NewColumn("exemplar", exemplar), schemas.NewColumn("group", group),
		schemas.NewColumn("split", split), dichotomy, some.Columns()[0],
	}
	if id, err := set.Others.Column("id"); err == nil {
		columns = slices.Insert(columns, 0, id)
	}
	set.Others = schemas.NewTable(columns...)
	return set.Write(&d.Samples)
}

// steps gives each row its class's row and column.
func (d *design) steps(t *schemas.Table, classes samples.Labels) (rows, cols []int, err error) {
	if len(d.Grid) == 0 {
		return make([]int, t.Len()), classes.Of, nil
	}
	places, err := samples.ClassPlaces(t, d.Grid, classes)
	if err != nil {
		return nil, nil, err
	}
	if places == nil {
		return nil, nil, fmt.Errorf("the columns %v hold no numbers; leave grid out if it is unknown", d.Grid)
	}
	var down, across []float64
	for _, class := range classes.Of {
		down = append(down, places[class][0])
		across = append(across, places[class][1])
	}
	return layout.Steps(down), layout.Steps(across), nil
}

func (d *design) split(t *schemas.Table, exemplars []int) ([]string, error) {
	sides := []string{"train", "test"}
	split := xslices.Map(exemplars, func(exemplar int) string { return sides[exemplar%2] })
	remedy := "give each class two or more rows"
	if d.Split != "" {
		column, err := t.Column(d.Split)
		if err != nil {
			return nil, err
		}
		for i := range split {
			split[i] = column.Text(i)
			if !slices.Contains(sides, split[i]) {
				return nil, fmt.Errorf("row %d has %q in the column %q, which must say train or test", i+1, split[i], d.Split)
			}
		}
		remedy = fmt.Sprintf("see the column %q", d.Split)
	}
	for _, side := range sides {
		if !slices.Contains(split, side) {
			return nil, fmt.Errorf("there are no rows to %s on; %s", side, remedy)
		}
	}
	return split, nil
}

func (d *design) dichotomy(t *schemas.Table, rows, cols []int) (schemas.Column, error) {
	if d.Dichotomy != "" {
		if _, err := samples.ReadLabels(t, d.Dichotomy); err != nil {
			return schemas.Column{}, err
		}
		column, err := t.Column(d.Dichotomy)
		return schemas.Column{Name: "dichotomy", Array: column.Array}, err
	}
	width, sides := 2, make([]int, len(rows))
	if slices.Max(rows) == 0 && slices.Max(cols) == 1 {
		width = 1 // or two classes side by side would be on one side
	}
	for i := range sides {
		sides[i] = (rows[i] + cols[i]/width) % 2
	}
	return schemas.NewColumn("dichotomy", sides), nil
}
