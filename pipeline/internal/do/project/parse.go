package project

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
)

// parse reads a large pipeline file through an index, which holds for the same text and the same executable.
func (p *Project) parse(text []byte, problems *node.Problems) *node.Node {
	origin := &node.Origin{Name: p.typed, Dir: p.Dir}
	executable, _ := os.Executable() // which Stat then fails on
	program, err := disk.Stat(executable)
	if len(text) < threshold.IndexParsed || err != nil {
		return node.Parse(text, origin, problems)
	}
	index := disk.Index{Path: filepath.Join(p.state, "parsed"), Subject: fmt.Sprint(content.Of(text), program.Stamp)}
	if packed := index.Read(); packed != nil {
		return node.Unpack(packed, origin)
	}
	before := problems.Count()
	root := node.Parse(text, origin, problems)
	if problems.Count() == before {
		index.Write(node.Pack(root))
	}
	return root
}
