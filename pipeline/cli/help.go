package cli

import (
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// fitHelp wraps help to the terminal, and lists a flag that may be repeated once.
func (a *app) fitHelp() {
	columns := a.out.Columns()
	cli.HelpPrinter = func(w io.Writer, template string, data any) {
		cli.HelpPrinterCustom(w, template, data, map[string]any{"wrapAt": func() int { return columns - 1 }})
	}
	describe := cli.FlagStringer
	cli.FlagStringer = func(flag cli.Flag) string {
		names, usage, _ := strings.Cut(describe(flag), "\t")
		names, _, _ = strings.Cut(names, " [")
		return names + "\t" + strings.Join(terminal.Wrap(strings.TrimSuffix(usage, " (default: false)"), max(30, columns-28)), "\n\t")
	}
}
