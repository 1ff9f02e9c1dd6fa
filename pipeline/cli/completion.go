package cli

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
)

// completeVerb prints the words that can stand last, one a line. With none, the shell offers files.
const completeVerb = "__complete"

var completionScripts = map[string]string{
	// bash breaks words at = and :, so the line is split anew and each answer trimmed to bash's last word, $2.
	"bash": `_fovea() {
  local line=${COMP_LINE:0:COMP_POINT} words word
  read -a words <<<"$line"
  [[ $line == *[!\\]' ' ]] && words+=('')
  local last=${words[${#words[@]}-1]}
  local before=${last%"$2"}
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("${word#"$before"}")
  done < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
  [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _fovea fovea
`,
	"zsh": `#compdef fovea
_fovea() {
  local -a found
  found=(${(f)"$(${(Q)words[1]/#\~/$HOME} __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( ! $#found )); then
    compset -P '*='
    _files
    return
  fi
  compadd -Q -S '' -- ${(M)found:#*=}
  compadd -Q -- ${found:#*=}
  (( compstate[nmatches] ))
}
if [[ $funcstack[1] == _fovea ]]; then _fovea "$@"; else compdef _fovea fovea; fi
`,
	"fish": `function __fovea_complete
  set -l words (commandline -opc)
  set -l last (commandline -ct)
  set -l program (string replace -r '^~' $HOME -- $words[1])
  set -l found ($program __complete $words[2..] "$last" 2>/dev/null)
  if set -q found[1]
    printf '%s\n' $found
  else
    set -l key (string match -r '^[^=]*=' -- "$last")
    printf '%s\n' "$key"(__fish_complete_path (string replace -r '^[^=]*=' '' -- "$last"))
  end
end
complete -c fovea -f -a '(__fovea_complete)'
`,
}

// flagValues are the choices of a verb's flag.
var flagValues = map[string][]string{
	"kinds --format": {"text", "markdown", "schema"},
	"show --format":  {"table", "csv", "jsonl"},
	"graph --format": {"text", "mermaid", "dot"},
	"run --executor": {"local", "slurm"},
}

func (a *app) completionVerb() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print a script that completes verbs, flags and stages", ArgsUsage: "bash|zsh|fish",
		Description: "In ~/.bashrc:                   eval \"$(fovea completion bash)\"\n" +
			"In ~/.zshrc, after compinit:    eval \"$(fovea completion zsh)\"\n" +
			"In ~/.config/fish/config.fish:  fovea completion fish | source",
		Before: operands(1, 1),
		Action: func(c *cli.Context) error {
			script, known := completionScripts[c.Args().First()]
			if !known {
				return project.Usagef("there is no completion for %q; choose from bash, zsh, fish", c.Args().First())
			}
			a.out.Print(script)
			return nil
		},
	}
}

func (a *app) complete(program *cli.App, words []string) {
	if len(words) == 0 {
		words = []string{""}
	}
	before, last, joined := words[:len(words)-1], words[len(words)-1], ""
	if flag, value, ok := strings.Cut(last, "="); ok && strings.HasPrefix(flag, "--") {
		before, last, joined = append(slices.Clone(before), flag), value, flag+"="
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(a.candidates(program, before, last)))) {
		if strings.HasPrefix(word, last) {
			a.out.Printf("%s%s\n", joined, word)
		}
	}
}

func (a *app) candidates(program *cli.App, before []string, last string) []string {
	line, unfinished := sortArguments(program, before)
	flags, verb, flag := program.Flags, "", ""
	if line.verb != nil {
		flags, verb = slices.Concat(line.verb.Flags, flags), line.verb.Name
	}
	if unfinished != nil {
		flag = before[len(before)-1]
	}
	switch {
	case flag == "--example":
		return slices.Collect(maps.Keys(a.Examples))
	case flag != "" && flag != "--set":
		return flagValues[verb+" "+flag]
	case strings.HasPrefix(last, "-"):
		return append(flagNames(flags), "--help")
	case verb == "":
		return verbNames(program)
	case verb == "kinds":
		return a.library.Names()
	case verb == "completion":
		return slices.Collect(maps.Keys(completionScripts))
	}
	proj := projectOf(line)
	takes := func(operand string) bool { return strings.Contains(line.verb.ArgsUsage, operand) }
	if proj == nil || flag == "" && !slices.ContainsFunc([]string{"SELECTOR", "REF", "JOB", "@RUN"}, takes) {
		return nil
	}
	if target, _, ok := strings.Cut(last, "@"); ok && flag == "" {
		return runWords(proj, target)
	}
	pipeline, _ := proj.Load(a.library, nil) // what is right in a faulty file still helps
	switch {
	case pipeline.Graph == nil:
		return nil
	case flag == "--set":
		return paramWords(pipeline.Graph, last)
	}
	return stageWords(pipeline.Graph, last)
}

// projectOf follows -C and -f, which the shell has not yet expanded. It returns nil if there is no project.
func projectOf(line commandLine) *project.Project {
	file := project.DefaultFile
	for _, flag := range line.global {
		name, value, _ := strings.Cut(flag, "=")
		value = strings.Trim(value, `'"`)
		if strings.HasPrefix(value, "~/") {
			value = os.Getenv("HOME") + value[1:]
		}
		if name == "--f" {
			file = value
		} else if name == "--C" && os.Chdir(value) != nil {
			return nil
		}
	}
	proj, _ := project.Open(file, "")
	return proj
}

// paramWords offers params and, once a stage and a dot are typed, its kind's parameters.
func paramWords(g *graph.Graph, last string) (words []string) {
	for name := range g.Params {
		words = append(words, name+"=")
	}
	for _, job := range g.Jobs {
		if job.Kind != nil && strings.HasPrefix(last, job.Stage.Name+".") {
			for _, param := range job.Kind.Params {
				words = append(words, job.Stage.Name+"."+param.Name+"=")
			}
			break
		}
	}
	return words
}

// stageWords offers stages and then, once one is typed, its ports and jobs.
func stageWords(g *graph.Graph, last string) (words []string) {
	selector, _, wantsPort := strings.Cut(last, ":")
	for _, stage := range g.Stages {
		if strings.Count(stage.Name, "/") <= strings.Count(last, "/") {
			words = append(words, stage.Name)
		}
		if rest, ok := strings.CutPrefix(selector, stage.Name); ok && wantsPort && (rest == "" || isPoint(rest)) {
			for _, port := range stage.Ports {
				words = append(words, selector+":"+port)
			}
		}
	}
	for _, job := range g.Jobs {
		if strings.HasPrefix(last, job.Stage.Name+"/") {
			words = append(words, job.Name)
		}
	}
	return words
}

// isPoint tells /AXIS=VALUE from the /INNER of a nested stage.
func isPoint(rest string) bool {
	elements := strings.Split(rest, "/")
	return elements[0] == "" && strings.Contains(elements[1], "=")
}

// runWords offers the tags of runs.
func runWords(proj *project.Project, target string) (words []string) {
	ids, _ := proj.History.IDs() // without a history there is nothing to offer
	for _, id := range ids {
		if header, err := proj.History.Header(id); err == nil && header.Tag != "" {
			words = append(words, target+"@"+header.Tag)
		}
	}
	return words
}
