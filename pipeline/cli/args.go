package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
)

func findFlag(flags []cli.Flag, name string) cli.DocGenerationFlag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag.(cli.DocGenerationFlag)
		}
	}
	return nil
}

func flagNames(flags []cli.Flag) (names []string) {
	for _, flag := range flags {
		for _, name := range flag.Names() {
			names = append(names, "--"[:min(2, len(name))]+name)
		}
	}
	return names
}

const useStatus = "; fovea status says what would run"

// habits answers what people type who come from other tools.
var habits = map[string]string{
	"repro": "; use fovea run", "build": "; use fovea run", "dag": "; use fovea graph", "log": "; use fovea logs, or fovea history",
	"-n": useStatus, "--dry-run": useStatus, "--dry": useStatus,
	"--cores": "; use -j", "--jobs": "; use -j", "-c": "; use -j for cores, or -C for a folder", "-k": "; use --keep-going",
	"--config": "; use --set", "-S": "; use --set", "--forceall": "; use --force",
}

// nearFlag leaves the dashes out, which would make every short flag near every other.
func nearFlag(typed string, flags []string) string {
	for _, flag := range flags {
		if suggest.Nearest(strings.TrimLeft(typed, "-"), []string{strings.TrimLeft(flag, "-")}) != "" {
			return fmt.Sprintf("; did you mean %q?", flag)
		}
	}
	return "; choose from " + strings.Join(flags, ", ")
}

func verbNames(program *cli.App) (names []string) {
	for _, verb := range program.VisibleCommands() {
		names = append(names, verb.Name)
	}
	return names
}

// A commandLine is arguments sorted by whose they are.
type commandLine struct {
	verb                    *cli.Command
	global, local, operands []string
	help                    bool
}

// arrange puts arguments in the one order that urfave/cli takes, so that a user can put flags anywhere.
func arrange(program *cli.App, args []string) ([]string, error) {
	line, err := sortArguments(program, args)
	switch {
	case err != nil:
		return nil, err
	case line.verb == nil && len(line.operands) > 0:
		typed := line.operands[0]
		return nil, fmt.Errorf("there is no verb %q%s", typed, cmp.Or(habits[typed], suggest.HintOrList(typed, verbNames(program))))
	case line.verb == nil && slices.Contains(line.global, "--version"):
		return []string{"--version"}, nil
	case line.verb == nil:
		return []string{"--help"}, nil
	case line.help:
		return []string{line.verb.Name, "--help"}, nil
	}
	return slices.Concat(line.global, []string{line.verb.Name}, line.local, []string{"--"}, line.operands), nil
}

func sortArguments(program *cli.App, args []string) (line commandLine, err error) {
	at := verbAt(program, args)
	flags := program.Flags
	if at >= 0 {
		line.verb = program.Command(args[at])
		flags = slices.Concat(flags, line.verb.Flags)
	}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case i == at:
			continue
		case arg == "--":
			line.operands = append(line.operands, args[i+1:]...)
			return line, nil
		case arg == "-h" || arg == "--help" || arg == "help" && (at < 0 || i < at):
			line.help = true
			continue
		case arg == "--version" || arg == "-v" || arg == "version" && at < 0:
			line.global = append(line.global, "--version")
			continue
		case !strings.HasPrefix(arg, "-") || arg == "-":
			line.operands = append(line.operands, arg)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flag := findFlag(flags, name)
		if short := findFlag(flags, arg[1:2]); flag == nil && short != nil && short.TakesValue() { // -j4
			flag, name, value, hasValue = short, arg[1:2], arg[2:], true
		}
		switch {
		case flag == nil && line.verb == nil && len(line.operands) > 0: // the verb is what is wrong
			return line, nil
		case flag == nil:
			typed, _, _ := strings.Cut(arg, "=")
			return line, fmt.Errorf("there is no flag %s%s", typed, cmp.Or(habits[typed], nearFlag(typed, flagNames(flags))))
		case !hasValue && flag.TakesValue() && i+1 == len(args):
			return line, fmt.Errorf("the flag %s needs a value", arg)
		case !hasValue && flag.TakesValue():
			i++
			value = args[i]
		case !hasValue:
			value = "true"
		}
		into := &line.local
		if findFlag(program.Flags, name) != nil {
			into = &line.global
		}
		*into = append(*into, "--"+name+"="+value)
	}
	return line, nil
}

// verbAt finds the first word that names a verb and is not the value of a global flag.
func verbAt(program *cli.App, args []string) int {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		isFlag := strings.HasPrefix(args[i], "-")
		switch {
		case isFlag && findFlag(program.Flags, strings.TrimLeft(args[i], "-")) != nil:
			i++
		case program.Command(args[i]) != nil:
			return i
		case !isFlag && args[i] != "help" && (i == 0 || !strings.HasPrefix(args[i-1], "-")):
			return -1
		}
	}
	return -1
}

// list reads a flag that may be repeated, or hold names with commas between.
func list(c *cli.Context, flag string) (names []string) {
	for _, value := range c.StringSlice(flag) {
		for name := range strings.SplitSeq(value, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

// operands refuses too few or too many arguments, before a verb starts.
func operands(least, most int) cli.BeforeFunc {
	return func(c *cli.Context) error {
		if n := c.NArg(); n < least || n > most {
			return project.Usagef("usage: fovea %s %s; for an example, see fovea help %[1]s", c.Command.Name, c.Command.ArgsUsage)
		}
		return nil
	}
}

// choice returns a flag's value, if it is one of those known.
func choice(c *cli.Context, flag string, known ...string) (string, error) {
	value := c.String(flag)
	if !slices.Contains(known, value) {
		return "", project.Usagef("--%s cannot be %q%s", flag, value, suggest.HintOrList(value, known))
	}
	return value, nil
}

// atLeast checks a number, if its flag is given.
func atLeast(least int, flag string) func(*cli.Context, int) error {
	return func(_ *cli.Context, value int) error {
		if value < least {
			return project.Usagef("%s must be at least %d", flag, least)
		}
		return nil
	}
}
