package execute

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

var patterns = sync.OnceValue(func() (p struct{ word, module, missing, unbound, hardLink, tar, compressor *regexp.Regexp }) {
	p.word = regexp.MustCompile(`[^\s'"‘’` + "`" + `:;,()<>|&=$]+`)
	p.module = regexp.MustCompile(`No module named '([\w.]+)'|cannot import name '(\w+)'`)
	p.missing = regexp.MustCompile(`(?i:no such file)|not found|not exist|annot`)
	p.unbound = regexp.MustCompile(`(\w+): unbound variable`)
	p.hardLink = regexp.MustCompile(`has \d+ other link|has more than one hard link|changed (as|while) we (read|backed) it`)
	p.tar = regexp.MustCompile(`\bg?tar\s`)
	// One that follows a pipe is given no file.
	p.compressor = regexp.MustCompile(`(^|[^|\s]|\|\|)\s*\b(g(un)?zip|(un)?pigz|p?b(un)?zip2|(un)?xz|(un)?lzma|uncompress)\s`)
	return p
})

// hints guesses from the script and the log what the command missed in its private folder.
func (a *attempt) hints(tail []string) (hints []string) {
	log, project := strings.Join(tail, "\n"), a.Job.Command.Dir
	var wanted []string
	for _, match := range patterns().module.FindAllStringSubmatch(log, -1) {
		module := strings.ReplaceAll(match[1]+match[2], ".", "/")
		wanted = append(wanted, module+".py", module)
	}
	if patterns().missing.MatchString(log) {
		wanted = append(wanted, patterns().word.FindAllString(strings.ReplaceAll(log, a.dir+"/", ""), -1)...)
	}
	// A script looks beside itself as well as in the working folder.
	folders := []string{"."}
	for _, port := range a.Sight.Ports {
		for _, f := range port.Files {
			folders = append(folders, path.Dir(f.Place))
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		for _, word := range wanted {
			name := path.Join(folder, word)
			if project == "" || path.IsAbs(word) || strings.HasPrefix(word, ".fovea") || name == "." || len(hints) == 3 {
				continue
			}
			if disk.Exists(filepath.Join(project, name)) && !disk.Exists(filepath.Join(a.dir, name)) {
				shown := strings.Replace("./"+name, "./../", "../", 1)
				hint := fmt.Sprintf("%s is in the project but not in the job's folder, which holds only declared inputs; "+
					"declare it under the stage's in", shown)
				if !slices.Contains(hints, hint) {
					hints = append(hints, hint)
				}
			}
		}
	}
	if match := patterns().unbound.FindStringSubmatch(log); match != nil {
		if _, outside := os.LookupEnv(match[1]); outside {
			hints = append(hints, fmt.Sprintf("commands see only listed variables; "+
				"put %s under env, or under pass_env if it cannot affect the outputs", match[1]))
		} else if match[1] == strings.ToLower(match[1]) {
			hints = append(hints, fmt.Sprintf("a command's variables are its ports, axes and with; "+
				"to pass it a param, write with: {%s: $%[1]s}", match[1]))
		}
	}
	if a.holdsRoom && strings.Contains(log, "No space left on device") {
		hints = append(hints, "copies of its inputs took some of that room; "+
			"a command that only reads a path can have {path: PATH, link: true}")
	}
	return hints
}
