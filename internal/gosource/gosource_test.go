package gosource

import (
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// In the sources below, OLD becomes NEW. The kind's Run holds the statements of run.
var edits = []struct {
	name, run, file, source string
	changes                 bool
}{
	{"a comment", "f()", "b.go", "// OLD\nfunc f() { /* OLD */ }", false},
	{"a function that is not called", "", "b.go", "func f() { OLD() }", false},
	{"a function of the name of a variable", "f := 1; _ = f", "b.go", "func f() { OLD() }", false},
	{"a function of the name of a field", "k.f++", "b.go", "func f() { OLD() }", false},
	{"a function that is called in turn", "f()", "b.go", "func f() { g() }\nfunc g() { OLD() }", true},
	{"a function in a table", "t[0]()", "b.go", "var t = []func(){g}\nfunc g() { OLD() }", true},
	{"a function that is hidden only later", "f := f()", "b.go", "func f() int { return OLD }", true},
	{"a constant that is a map's key", "_ = map[int]int{c: 1}", "b.go", "const c = OLD", true},
	{"a constant above one with iota", "_ = c", "b.go", "const (\nOLD = iota\nc\n)", true},
	{"a comment in a string", "_ = c", "b.go", "const c = `\n// OLD\n`", true},
	{"a directive", "f()", "b.go", "//go:OLD\nfunc f() {}", true},
	{"a build constraint", "f()", "b.go", "//go:build OLD\n\npackage family\nfunc f() {}", true},
	{"the package behind a qualifier", "f()", "b.go", "import \"OLD/template\"\nfunc f() { template.New() }", true},
	{"a version of a package", "f()", "b.go", "import \"OLD/rand/v2\"\nfunc f() { rand.Int() }", true},
	{"a dot import", "f()", "b.go", "import . \"OLD\"\nfunc f() { Abs() }", true},
	{"a blank import", "", "b.go", `import _ "image/OLD"`, true},
	{"an import of other code", "", "b.go", "import \"OLD\"\nfunc f() { OLD.F() }", false},
	{"a tag", "_ = row{}", "b.go", "type row struct { X int `col:\"OLD\"` }", true},
	{"a default", "_ = row{}", "b.go", "type row struct { X int `param:\"x\" default:\"OLD\" doc:\"x\"` }", true},
	{"a parameter's doc", "_ = row{}", "b.go", "type row struct { X int `param:\"x\" doc:\"OLD\"` }", false},

	{"an exported method", "print(row{})", "b.go", "type row struct{}\nfunc (r row) String() { OLD() }", true},
	{"one of a generic type", "print(row[int]{})", "b.go", "type row[T any] struct{}\nfunc (r *row[T]) String() { OLD() }", true},
	{"one that is promoted", "print(a{})", "b.go", "type a struct{ b }\ntype b int\nfunc (b) String() { OLD() }", true},
	{"one of an alias", "print(b(1))", "b.go", "type a = b\ntype b int\nfunc (a) String() { OLD() }", true},
	{"one of a type that is not used", "k.String()", "b.go", "type row struct{}\nfunc (r row) String() { OLD() }", false},
	{"an unexported method", "_ = k.m", "b.go", "func (k *kind) m() { OLD() }", true},
	{"one that is named first", "k.x.m(); f()", "b.go", "func f() { print(b(1)) }\ntype b int\nfunc (b) m() { OLD() }", true},
	{"one in an assertion", "_ = any(k).(interface{ m() })", "b.go", "func (k *kind) m() { OLD() }", true},
	{"one that is not named", "", "b.go", "func (k *kind) m() { OLD() }", false},

	{"init", "", "b.go", "func init() { f() }\nfunc f() { OLD() }", true},
	{"an initialiser with a call", "", "b.go", "var _ = []int{f()}\nfunc f() int { return OLD }", true},
	{"one that calls a literal", "", "b.go", "var v = func() int { return OLD }()", true},
	{"one with a pure call", "", "b.go", "import \"errors\"\nvar v = errors.New(\"OLD\")", false},
	{"one with a call in a pure one", "", "b.go", "import \"errors\"\nvar v = errors.New(f(OLD))", true},
	{"code that sets a variable", "_ = v", "b.go", "var v [1]int\nfunc Set() { v[0] = OLD }", true},

	{"another package's function", "helper.F()", "../helper/b.go", "func F() { OLD() }", true},
	{"one that is not called", "helper.G()", "../helper/b.go", "func F() { OLD() }", false},
	{"one of a package with another name", "other.F()", "../helper/b.go", "package other\nfunc F() { OLD() }", true},
	{"another package's init", "", "../helper/b.go", "func init() { OLD() }", true},
	{"assembly", "helper.G()", "../helper/b_amd64.s", "OLD AX, BX", true},
	{"an embedded file", "_ = data", "data/deep/table.txt", "OLD", true},
	{"one that is not used", "", "data/deep/table.txt", "OLD", false},
	{"a test", "", "b_test.go", "func init() { OLD() }", false},
}

// identify registers a family below root, with one more file.
func identify(t *testing.T, root, run, file, source string) (identity, fingerprint string) {
	t.Helper()
	if path.Ext(file) == ".go" && !strings.Contains(source, "package ") {
		source = "package " + path.Base(path.Dir("family/"+file)) + "\n" + source
	}
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"family/a.go": "package family\nimport \"" + root + "/helper\"\n//go:embed data\nvar data embed.FS\n" +
			"type kind struct{}\nfunc (k *kind) Run() {" + run + "}",
		"family/data/readme": "", "helper/a.go": "package helper",
		path.Join("family", file): source,
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	Register(root, files)
	for _, engine := range []string{stage, schemas} {
		Register(engine, fstest.MapFS{"a.go": {Data: []byte("package " + path.Base(engine))}})
	}
	identity = OfKind(root+"/family", "kind").Identity
	fingerprint, err := Fingerprint()
	if identity == "" || err != nil {
		t.Fatalf("there is no identity: %v", err)
	}
	return identity, fingerprint
}

func TestWhatChangesAnIdentity(t *testing.T) {
	for _, c := range edits {
		t.Run(c.name, func(t *testing.T) {
			before, oldPrint := identify(t, fovea+"/stages", c.run, c.file, c.source)
			after, newPrint := identify(t, fovea+"/stages", c.run, c.file, strings.ReplaceAll(c.source, "OLD", "NEW"))
			if (before != after) != c.changes {
				t.Errorf("the identity went from %s to %s", before, after)
			}
			if c.changes && oldPrint == newPrint {
				t.Error("a cached identity would still be used")
			}
		})
	}
}

func TestOtherPeoplesPackagesCountWhole(t *testing.T) {
	for _, c := range edits {
		want := !slices.Contains([]string{"a comment", "a parameter's doc", "a test"}, c.name)
		before, _ := identify(t, "example.org/lab", c.run, c.file, c.source)
		after, _ := identify(t, "example.org/lab", c.run, c.file, strings.ReplaceAll(c.source, "OLD", "NEW"))
		if (before != after) != want {
			t.Errorf("%s: the identity went from %s to %s", c.name, before, after)
		}
	}
}

func TestTokensKeepWhatMatters(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"func f() { g(1, 2) }", "func f() {\n\tg(\n1,\n2, // two\n)\n}", true},
		{"func f() { a; b }", "func f() {\r\na\r\nb\r\n}", true},
		{"func f() { return\nx }", "func f() { return x }", false},
		{"func f() { for ; a; {} }", "func f() { for a; ; {} }", false},
		{"var x = a - -b", "var x = a - b", false},
		{`var x = "a b"`, `var x = "a  b"`, false},
		{"type t[P *C,] int", "type t[P *C] int", false},
	} {
		a, _ := tokens([]byte(c.a))
		b, _ := tokens([]byte(c.b))
		if (string(a) == string(b)) != c.same {
			t.Errorf("%q and %q have the same tokens: %v", c.a, c.b, !c.same)
		}
	}
}
