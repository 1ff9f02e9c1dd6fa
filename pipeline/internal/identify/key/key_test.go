package key_test

import (
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
)

var command = project{
	"code/fit.py": "fit", "shots/a.png": "a", "shots/b.txt": "b", toolOutput: "1.0\n",
	"pipeline.yaml": `env: {MODE: fast}
tools: [echo 1.0]
stages:
  first: {run: echo "$n" >"$o", matrix: {n: [1, 2]}, out: {o: o.txt}}
  job:
    run: echo id >"$table"; mkdir -p "$plots"
    shell: [env]
    matrix: {seed: [7]}
    with: {rate: 0.10, name: é}
    in: {script: ./code/fit.py, folder: ./shots, glob: ./shots/*.png, made: first/n=1, all: {gather: first}}
    out: {table: {path: t.csv, schema: table}, plots: plots/}
`}

var builtIn = project{
	"rows.csv": "id\na\n", "shots/a.png": "a", "year=1/more.csv": "id\nb\n", kindCode: "1",
	"pipeline.yaml": `stages:
  first: {run: echo "$n" >"$o", matrix: {n: [1, 2]}, out: {o: o.csv}}
  job:
    uses: test.probe
    with: {size: 3}
    in: {files: ./shots, table: [./rows.csv, ./year=1/more.csv, {gather: first}]}
`}

// An edit changes a copy of a project.
type edit func(project)

// replace takes pairs of old and new text, which it replaces in the pipeline file and in the names of files.
func replace(pairs ...string) edit {
	return func(p project) {
		replacer, before := strings.NewReplacer(pairs...), maps.Clone(p)
		clear(p)
		for name, text := range before {
			p[replacer.Replace(name)] = text
		}
		p["pipeline.yaml"] = replacer.Replace(p["pipeline.yaml"])
	}
}

func set(name, text string) edit { return func(p project) { p[name] = text } }

// add gives the last stage one more key.
func add(line string) edit { return func(p project) { p["pipeline.yaml"] += "    " + line + "\n" } }

func (p project) after(t *testing.T, change edit) project {
	t.Helper()
	edited := maps.Clone(p)
	change(edited)
	if maps.Equal(edited, p) {
		t.Fatal("the edit changed nothing")
	}
	return edited
}

// If this fails, every command that users have run would run again. The release that wrote format 1 made the file and the digest.
func TestACommandKeepsItsReleasedKey(t *testing.T) {
	const digest = "c14d24d7f7fb65da5b5006840f9aae2718381fa93a339fcab023ca0ed1c53a87"
	released, err := os.ReadFile("testdata/format1.key")
	must(t, err)
	if content.Of(released).String() != digest {
		t.Fatal("testdata/format1.key has been edited")
	}
	want := strings.Replace(string(released), "linux/amd64", runtime.GOOS+"/"+runtime.GOARCH, 1)
	got := command.key(t)
	if got.Lines != want || got.Digest != content.Of([]byte(want)) {
		t.Errorf("the key is %s:\n%s\nwant:\n%s", got.Digest, got.Lines, want)
	}
}

// allDiffer checks that no two edits give one key, and that each can be explained.
func allDiffer(t *testing.T, base project, edits map[string]edit) {
	before := base.key(t)
	seen := map[content.Digest]string{before.Digest: "no edit"}
	for name, change := range edits {
		t.Run(name, func(t *testing.T) {
			job, sight := base.after(t, change).see(t)
			after := key.Of(job, sight)
			if other, taken := seen[after.Digest]; taken {
				t.Fatalf("it gives the same key as %s:\n%s", other, after.Lines)
			}
			seen[after.Digest] = name
			noNote := func(content.Digest) []byte { return nil }
			reasons := key.Change{Before: before.Lines, After: after.Lines, Origins: sight.Origins(), Note: noNote}.Explain()
			if len(reasons) == 0 {
				t.Error("it has no explanation")
			}
		})
	}
}

func noneDiffers(t *testing.T, base project, edits map[string]edit) {
	want := base.key(t) // in another folder than each of those below, and with other stamps
	for name, change := range edits {
		t.Run(name, func(t *testing.T) {
			got := base.after(t, change).key(t)
			if got != want {
				t.Errorf("the key became\n%s\nfrom\n%s", got.Lines, want.Lines)
			}
		})
	}
}

func TestAllThatACommandSeesChangesItsKey(t *testing.T) {
	allDiffer(t, command, map[string]edit{
		"script":                replace("echo id", "echo  id"),
		"shell":                 replace("[env]", "[env, -i]"),
		"shell in one word":     replace("[env]", `["env -i"]`),
		"parameter":             replace("0.10", "0.2"),
		"parameter's spelling":  replace("0.10", "0.1"),
		"parameter as text":     replace("0.10", `"0.10"`),
		"parameter's name":      replace("rate:", "pace:"),
		"axis":                  replace("[7]", "[8]"),
		"variable":              replace("fast", "slow"),
		"two variables":         replace("fast", "fast, X: y"),
		"line break":            replace("fast", `"fast\"\nenv \"X\"\t\"y"`),
		"tool":                  replace("echo 1.0", "echo 1.00"),
		"tool's output":         set(toolOutput, "1.1\n"),
		"output's path":         replace("t.csv", "u.csv"),
		"output's port":         replace("plots:", "figures:"),
		"output as a file":      replace("plots/", "plots"),
		"contract":              replace("schema: table", "schema: metrics"),
		"input's port":          replace("script:", "program:"),
		"input's name":          replace("fit.py", "train.py"),
		"input's folder":        replace("code/", "src/"),
		"input's bytes":         set("code/fit.py", "fit "),
		"input as a list":       replace("./code/fit.py", "[./code/fit.py]"),
		"input as a link":       replace("./code/fit.py", "{path: ./code/fit.py, link: true}"),
		"empty list":            replace("in: {", "in: {none: [], "),
		"bytes in a folder":     set("shots/b.txt", "c"),
		"name in a folder":      replace("b.txt", "c.txt"),
		"new file in a folder":  set("shots/c.txt", ""),
		"exclusion":             replace("./shots,", `[./shots, "!b.txt"],`),
		"parent's bytes":        set(madePrefix, "other"),
		"parent's file's name":  replace("o.txt", "p.txt"),
		"parent's other point":  replace("first/n=1", "first/n=2"),
		"gathered axis's name":  replace("{n:", "{m:", "n=1", "m=1"),
		"one more gathered job": replace("[1, 2]", "[1, 2, 3]"),
	})
}

func TestNothingElseChangesACommandsKey(t *testing.T) {
	noneDiffers(t, command, map[string]edit{
		"comment":              add("# a comment"),
		"doc":                  add("doc: Fits."),
		"resources":            add("resources: {cpus: 2, memory: 1GB, time: 1h}"),
		"retries":              add("retries: 3"),
		"publish":              add("publish: false"),
		"pass_env":             add("pass_env: [TOKEN]"),
		"stage's name":         replace("job:", "work:"),
		"parent's name":        replace("first", "earlier"),
		"parent's script":      replace(`echo "$n"`, `printf '%s\n' "$n"`),
		"order of parameters":  replace("rate: 0.10, name: é", "name: é, rate: 0.10"),
		"order of inputs":      replace("script: ./code/fit.py, folder: ./shots", "folder: ./shots, script: ./code/fit.py"),
		"order of outputs":     replace("{table: {", "{plots: plots/, table: {", ", plots: plots/}", "}"),
		"value from a param":   replace("0.10", "$r", "stages:", "params: {r: 0.10, unused: 1}\nstages:"),
		"axis as a parameter":  replace("matrix: {seed: [7]}", "", "with: {", "with: {seed: 7, "),
		"axis's other points":  replace("[7]", "[6, 7]"),
		"spelling of a path":   replace("./code/", "./shots/../code/"),
		"file that is not in":  set("code/other.py", "other"),
		"file browser's files": set("shots/.DS_Store", "view"),
	})
}

func TestAllThatAKindSeesChangesItsKey(t *testing.T) {
	allDiffer(t, builtIn, map[string]edit{
		"kind":                 replace("test.probe", "test.other"),
		"code":                 set(kindCode, "2"),
		"parameter":            replace("size: 3", "size: 4"),
		"table's bytes":        set("rows.csv", "id\nb\n"),
		"table's format":       replace("rows.csv", "rows.tsv"),
		"partition":            replace("year=1", "year=2"),
		"order of tables":      replace("./rows.csv, ./year=1/more.csv", "./year=1/more.csv, ./rows.csv"),
		"gathered axis's name": replace("{n:", "{m:"),
		"gathered axis's type": replace("[1, 2]", `["1", "2"]`),
		"name in a folder":     replace("a.png", "b.png"),
		"port left out":        replace("files: ./shots, ", ""),
	})
}

func TestNothingElseChangesAKindsKey(t *testing.T) {
	noneDiffers(t, builtIn, map[string]edit{
		"default left out":     replace("{size: 3}", "{}"),
		"parameter's spelling": replace("size: 3", "size: 3.0"),
		"table's name":         replace("rows.csv", "people.csv"),
		"folder's name":        replace("shots", "photos"),
		"parent's file's name": replace("o.csv", "p.csv"),
		"link":                 replace("./shots", "{path: ./shots, link: true}"),
		"commands' setting":    replace("stages:", "env: {A: b}\ntools: [date]\nshell: [env]\nstages:"),
		"axis that is unused":  add("matrix: {seed: [1, 2]}"),
	})
}

func TestTheSameBytesInAnotherWayAreAnotherKey(t *testing.T) {
	job, sight := command.see(t)
	large := sight
	large.Large = true
	keys := map[key.Key]bool{}
	for _, each := range []key.Sight{sight, large, sight.WithoutRoom(), large.WithoutRoom()} {
		keys[key.Of(job, each)] = true
	}
	sight.Ports[len(sight.Ports)-1].Files[0].Mode = content.Executable
	keys[key.Of(job, sight)] = true
	if len(keys) != 5 {
		t.Errorf("there are %d keys, not 5", len(keys))
	}
}
