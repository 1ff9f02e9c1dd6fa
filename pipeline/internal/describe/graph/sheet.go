package graph

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/schemas"
)

func (s *scope) checkTableAxis(form *node.Node) bool {
	before := s.Count()
	s.OnlyKeys(form, "a table axis", "table", "key")
	if key := form.Get("key"); key == nil || key.Shape != node.Scalar {
		s.Add(form.Pos, "a table axis needs key, the column that names each row")
	}
	return s.Count() == before
}

func (s *scope) tableAxis(form *node.Node) []node.Pair {
	if !s.checkTableAxis(form) {
		return nil
	}
	found := s.findFile(form.Get("table"), "table")
	if found == nil {
		return nil
	}
	s.graph.Sheets = append(s.graph.Sheets, found.Query)
	return s.rowsOf(form, found.Shown, func() (*schemas.Reader, error) {
		disk.NoteRead(found.Root)
		return schemas.Open(schemas.Source{Path: found.Root, Name: found.Shown, AsText: true}) //nolint:forbidigo // it is noted
	})
}

// rowsOf makes a point of each row of a table, which messages call shown.
func (s *scope) rowsOf(form *node.Node, shown string, open func() (*schemas.Reader, error)) (points []node.Pair) {
	file, key := form.Get("table"), form.Get("key")
	reader, err := open()
	if err != nil {
		s.Add(file.Pos, "%v", err)
		return nil
	}
	if reader.Len() > MostJobs {
		s.Add(file.Pos, "%s has more than %d rows, which is the most jobs that a pipeline can have", shown, MostJobs)
		return nil
	}
	table, err := reader.ReadAll()
	if err != nil {
		s.Add(file.Pos, "%v", err)
		return nil
	}
	if _, err := table.Column(key.Text); err != nil {
		s.Add(key.Pos, "%s: %v", shown, err)
		return nil
	}
	columns := table.Columns()
	for i := range table.Len() {
		// A path in a cell is relative to the pipeline file, as all others are.
		name := fmt.Sprintf("%s: %s, row %d", file.Pos, shown, i+1)
		pos := node.Pos{Origin: &node.Origin{Name: name, Dir: file.Pos.Origin.Dir}}
		record := &node.Node{Pos: pos, Shape: node.Map}
		for _, column := range columns {
			cell := &node.Node{Pos: pos, Text: column.Text(i)}
			cell.Quoted = cell.IsNull() && cell.Text != ""
			record.Pairs = append(record.Pairs, node.Pair{Key: &node.Node{Pos: pos, Text: column.Name}, Value: cell})
		}
		label := record.Get(key.Text)
		if label.Text == "" {
			s.Add(pos, "the key %s is empty; every row needs a name", key)
		}
		points = append(points, node.Pair{Key: label, Value: record})
	}
	if !keepTheirValues(points) {
		for _, p := range points {
			p.Key.Quoted = true
		}
	}
	return points
}

// keepTheirValues reports keys that are all true or false, or all distinct numbers spelled as they would be printed.
func keepTheirValues(points []node.Pair) bool {
	seen, truths := map[float64]bool{}, 0
	for _, p := range points {
		text := p.Key.Text
		x, _ := strconv.ParseFloat(text, 64) // 0 if it is no number, and then the spellings below differ from it
		if p.Key.IsBool() {
			truths++
		} else if strings.TrimSuffix(text, ".0") == strconv.FormatFloat(x, 'f', -1, 64) || text == strconv.FormatFloat(x, 'g', -1, 64) {
			seen[x] = true
		}
	}
	return truths == len(points) || len(seen) == len(points)
}
