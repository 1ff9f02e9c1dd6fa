// Package spec reads one pipeline file and checks its shape. What depends on
// values, kinds or other files is left to package graph.
package spec

import (
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
)

// A File is a pipeline file.
type File struct {
	Origin  *node.Origin
	Doc     string
	Params  []node.Pair
	Inputs  []Input
	Outputs []node.Pair
	Stages  []*Stage
	Setting
	Output, Remote *node.Node // nil if not given
	// ParamsFile is set instead of Params if they are in a file of their own.
	ParamsFile *node.Node
	Keep       []*node.Node
}

// An Input is a port of a file that is used as a stage.
type Input struct {
	Name, Schema *node.Node
	Optional     bool
	Doc          string
}

// A Setting is what a command runs in. A file's applies to all its stages.
type Setting struct {
	Env            []node.Pair
	PassEnv, Tools []string
	Shell          []string // nil if not given
}

// A Stage has Uses or Run, unless it is in error.
type Stage struct {
	Name, Uses, Run *node.Node
	In, Out, Matrix []node.Pair
	With, Resources *node.Node
	Parts           *node.Node
	Setting
	Retries *int
	Publish *bool
	Doc     string
}

// The keys of a file and of a stage.
var (
	FileKeys = []string{
		"version", "doc", "params", "inputs", "outputs", "stages", "env", "pass_env", "tools", "shell", "output", "remote", "keep",
	}
	StageKeys = []string{
		"uses", "run", "in", "out", "with", "matrix", "env", "pass_env", "tools", "shell", "resources", "retries", "publish", "parts",
		"doc",
	}
)

type reader struct{ *node.Problems }

// Parse returns nil if the text is not a pipeline at all.
func Parse(text []byte, origin *node.Origin, problems *node.Problems) *File {
	return Read(node.Parse(text, origin, problems), problems)
}

// Read is Parse of YAML that has been parsed.
func Read(root *node.Node, problems *node.Problems) *File {
	if root == nil {
		return nil
	}
	r := reader{problems}
	if version := root.Get("version"); version != nil && version.Text != "1" {
		r.Add(version.Pos, "this Fovea reads version 1 of the pipeline file, not %s; upgrade Fovea, or write version: 1", version)
		return nil
	}
	before := r.Count()
	for _, pair := range r.Pairs(root, "a pipeline file") {
		if key := pair.Key.Text; !slices.Contains(FileKeys, key) && !strings.HasPrefix(key, "x-") {
			r.Add(pair.Key.Pos, "a pipeline file has no key %q%s", key, suggest.HintOrList(key, FileKeys))
		}
	}
	f := &File{
		Origin: root.Pos.Origin, Doc: r.doc(root), Setting: r.setting(root),
		Keep: root.Get("keep").AsList(), Outputs: r.named(root, "outputs", "an output"),
		Output: r.scalar(root, "output"), Remote: r.scalar(root, "remote"),
	}
	if params := root.Get("params"); !params.IsNull() && params.Shape == node.Scalar {
		f.ParamsFile = params
	} else {
		f.Params = Params(params, problems)
	}
	for _, pair := range r.named(root, "inputs", "an input") {
		r.OnlyKeys(pair.Value, "an input", "schema", "optional", "doc")
		optional := r.flag(pair.Value, "optional")
		input := Input{pair.Key, r.scalar(pair.Value, "schema"), optional != nil && *optional, r.doc(pair.Value)}
		f.Inputs = append(f.Inputs, input)
	}
	stages := r.Pairs(root.Get("stages"), "stages")
	for _, pair := range stages {
		f.Stages = append(f.Stages, r.stage(pair.Key, pair.Value))
	}
	if len(stages) == 0 && r.Count() == before {
		r.Add(root.Pos, "the pipeline has no stages; list them under the key stages")
	}
	return f
}

// Params reads a map of them.
func Params(given *node.Node, problems *node.Problems) []node.Pair {
	pairs := problems.Pairs(given, "params")
	for _, pair := range pairs {
		CheckName(pair.Key, "a param", problems)
	}
	return pairs
}

func (r reader) stage(name, body *node.Node) *Stage {
	switch {
	case !IsName(strings.ReplaceAll(name.Text, "-", "_")):
		r.Add(name.Pos, "%q cannot name a stage; start with a lower-case letter, and go on with those, digits, _ and -", name)
	case name.Text == "inputs":
		r.Add(name.Pos, `a stage cannot be called "inputs", which is how a file refers to its own; rename it`)
	case len(name.Text) > MostNameBytes:
		r.Add(name.Pos, "a stage's name is a folder's, so it can have at most %d letters", MostNameBytes)
	}
	before := r.Count()
	r.OnlyKeys(body, "a stage", StageKeys...)
	s := &Stage{
		Name: name, Uses: r.scalar(body, "uses"), Run: r.scalar(body, "run"),
		In: r.named(body, "in", "a port"), Out: r.named(body, "out", "a port"),
		Matrix: r.named(body, "matrix", "an axis"), With: body.Get("with"), Resources: body.Get("resources"),
		Setting: r.setting(body), Publish: r.flag(body, "publish"), Doc: r.doc(body), Parts: r.scalar(body, "parts"),
	}
	if given := body.Get("retries"); given != nil {
		retries, ok := r.Int(given, "retries")
		s.Retries = &retries
		if ok && retries < 0 {
			r.Add(given.Pos, "retries must be at least 0, not %d", retries)
		}
	}
	switch {
	case s.Uses != nil && s.Run != nil:
		r.Add(s.Run.Pos, "the stage %s has both uses and run; keep one", name)
		s.Uses, s.Run = nil, nil
	case s.Uses == nil && s.Run == nil && r.Count() == before:
		r.Add(name.Pos, "the stage %s needs uses, for a kind or a pipeline file, or run, for a script", name)
	case s.Uses != nil && len(s.Out) > 0:
		r.Add(s.Out[0].Key.Pos, "out is for run; %s has its own outputs", s.Uses)
	}
	return s
}

func (r reader) setting(body *node.Node) Setting {
	s := Setting{
		Env:     r.Pairs(body.Get("env"), "env"),
		Tools:   r.texts(body.Get("tools"), "a tool"),
		PassEnv: r.texts(body.Get("pass_env"), "a name in pass_env"),
	}
	for _, pair := range s.Env {
		r.variable(pair.Key)
	}
	for _, name := range body.Get("pass_env").AsList() {
		if name.Shape == node.Scalar {
			r.variable(name)
		}
	}
	if shell := body.Get("shell"); shell != nil {
		if shell.Shape == node.Scalar && strings.Contains(shell.Text, " ") {
			r.Add(shell.Pos, "shell is a list of words, as in [%s]", strings.Join(strings.Fields(shell.Text), ", "))
		}
		s.Shell = append([]string{}, r.texts(shell, "a word of shell")...)
	}
	return s
}

func (r reader) variable(name *node.Node) {
	if !IsName("x"+strings.ToLower(name.Text)) || name.Text == "" || name.Text[0] >= '0' && name.Text[0] <= '9' {
		r.Add(name.Pos, "%q cannot name a variable; use letters, digits and _", name)
	} else if strings.HasPrefix(name.Text, "FOVEA_") {
		r.Add(name.Pos, "names that start with FOVEA_ are Fovea's own; rename %s", name)
	}
}

// MostNameBytes is the longest name of a file.
const MostNameBytes = 255

// IsName reports whether text can name a port, a param or an axis.
func IsName(text string) bool { return text != "" && NameLength(text) == len(text) }

// NameLength measures the name that text starts with.
func NameLength(text string) int {
	for i, c := range []byte(text) {
		if (c < 'a' || c > 'z') && (i == 0 || c != '_' && (c < '0' || c > '9')) {
			return i
		}
	}
	return len(text)
}

// CheckName reports a key that cannot be the name of what.
func CheckName(key *node.Node, what string, problems *node.Problems) {
	if !IsName(key.Text) {
		problems.Add(key.Pos, "%q cannot name %s; start with a lower-case letter, and go on with those, digits and _", key, what)
	}
}

// named reads the map at a key of body, whose own keys each name a what.
func (r reader) named(body *node.Node, key, what string) []node.Pair {
	pairs := r.Pairs(body.Get(key), key)
	for _, pair := range pairs {
		CheckName(pair.Key, what, r.Problems)
	}
	return pairs
}

func (r reader) scalar(body *node.Node, key string) *node.Node {
	n := body.Get(key)
	if n.IsNull() || !r.Shaped(n, node.Scalar, key) {
		return nil
	}
	return n
}

func (r reader) doc(body *node.Node) string {
	if n := r.scalar(body, "doc"); n != nil {
		return n.Text
	}
	return ""
}

func (r reader) texts(n *node.Node, what string) (texts []string) {
	for _, item := range n.AsList() {
		if r.Shaped(item, node.Scalar, what) {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

func (r reader) flag(body *node.Node, key string) *bool {
	n := body.Get(key)
	if n == nil {
		return nil
	}
	value, _ := r.Bool(n, key)
	return &value
}
