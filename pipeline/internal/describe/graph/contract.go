package graph

import (
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/schemas"
)

// contract reads a `schema:`, which may be nil. It returns nil after adding a problem.
func (b *builder) contract(schema *node.Node) *schemas.Contract {
	if schema.IsNull() || !b.Shaped(schema, node.Scalar, "schema") {
		return nil
	}
	if source.IsPath(schema.Text) {
		return b.contractFile(schema)
	}
	var names []string
	for _, c := range schemas.Contracts() {
		if c.Name == schema.Text {
			return &c
		}
		names = append(names, c.Name)
	}
	hint := suggest.HintOrList(schema.Text, names)
	if strings.Contains(schema.Text, ".") {
		hint = asPath(schema)
	}
	b.Add(schema.Pos, "there is no contract %q%s", schema, hint)
	return nil
}

func (b *builder) contractFile(path *node.Node) *schemas.Contract {
	found := b.findFile(path, "schema")
	if found == nil {
		return nil
	}
	if c, read := b.contracts[found.Root]; read {
		return c
	}
	b.contracts[found.Root] = nil
	text, origin := b.readYAML(found, path.Pos)
	if origin == nil {
		return nil
	}
	before := b.Count()
	root := node.Parse(text, origin, b.Problems)
	b.OnlyKeys(root, "a contract", "columns")
	c := &schemas.Contract{Name: found.Shown}
	for _, pair := range b.Pairs(root.Get("columns"), "columns") {
		field := schemas.Field{Name: pair.Key.Text, Type: pair.Value.String()}
		if err := field.Validate(); err != nil {
			b.Add(pair.Value.Pos, "%v", err)
		}
		c.Fields = append(c.Fields, field)
	}
	if len(c.Fields) == 0 && b.Count() == before {
		b.Add(root.Pos, "a contract lists its columns, as in columns: {id: string, score: float64}")
	}
	slices.SortFunc(c.Fields, func(a, b schemas.Field) int { return strings.Compare(a.Name, b.Name) })
	if b.Count() == before {
		b.contracts[found.Root] = c
	}
	return b.contracts[found.Root]
}

// checkContract refuses a source whose contract is of another sort than the
// port's. A source that promises fewer columns may still have them all, so that is left to the job.
func (e *expansion) checkContract(in Input, want *schemas.Contract, pos node.Pos) {
	for _, source := range in.Sources {
		have := source.contract()
		if want == nil || have == nil || have.Name == want.Name {
			continue
		}
		if missing := lacking(have, want); len(missing) > 0 && len(lacking(want, have)) > 0 {
			e.Add(pos, "the input %s of %s takes a table of %s, and %s:%s is one of %s, without %s",
				in.Port, e.stage.Uses, want.Name,
				source.Job.Stage.Name, source.Job.Outputs[source.Output].Port, have.Name, columns(missing))
		}
	}
}

func lacking(have, want *schemas.Contract) (missing []string) {
	for _, field := range want.Fields {
		if !slices.ContainsFunc(have.Fields, func(f schemas.Field) bool { return f.Name == field.Name }) {
			missing = append(missing, field.Name)
		}
	}
	return missing
}

func columns(names []string) string {
	if len(names) == 1 {
		return "the column " + names[0]
	}
	return "the columns " + strings.Join(names, ", ")
}
