// Package cli is the command line. A program with kinds of its own calls [Main].
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	_ "github.com/fovea-dag/fovea/pipeline/cli/internal/heap" // for its init
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/do/slurm"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

// Config is what a program offers beside the engine.
type Config struct {
	// Kinds and Studies are what `uses` can name. A study is a file NAME.yaml, used as study.NAME.
	Kinds   []stage.Kind
	Studies fs.FS
	// Examples are the projects that `init` can write, by name. The default is "studies".
	Examples map[string]fs.FS
}

// Exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// errReported ends a verb that has already said what failed.
var errReported = errors.New("reported")

// An app is one call of the program.
type app struct {
	Config
	library  graph.Library
	out, err terminal.Stream
	// flags repeats -C, -f and --store, for the commands that messages suggest.
	flags string
	// like is the run that --like names.
	like   *history.Run
	warned bool
}

// Main runs the command in os.Args, and exits.
func Main(config Config) {
	a := &app{Config: config, out: terminal.New(os.Stdout), err: terminal.New(os.Stderr)}
	ctx := interruptible()
	err := a.main(ctx, os.Args[1:])
	code := 0
	if _, usage := errors.AsType[*project.UsageError](err); usage {
		code = exitUsage
	} else if err != nil {
		code = exitFailed
	}
	_, located := errors.AsType[*node.Problems](err)
	switch {
	case ctx.Err() != nil && err != nil:
		code = exitInterrupted
	case located:
		a.err.Printf("%v\n", err)
	case err != nil && !errors.Is(err, errReported):
		a.err.Printf("%s %v\n", a.err.Paint(terminal.Red, "fovea:"), err)
	}
	os.Exit(code)
}

// interruptible ends at the first signal. A second one exits at once, which is as safe as kill -9.
func interruptible() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(exitInterrupted)
	}()
	return ctx
}

func (a *app) main(ctx context.Context, args []string) (err error) {
	a.library, err = graph.NewLibrary(a.Kinds, a.Studies)
	if err != nil {
		return err
	}
	a.fitHelp()
	program := a.program()
	if len(args) > 0 && args[0] == completeVerb {
		a.complete(program, args[1:])
		return nil
	}
	if len(args) == 2 && args[0] == slurm.WorkerVerb {
		return slurm.Work(ctx, a.library, args[1])
	}
	args, err = arrange(program, args)
	if err != nil {
		return project.Usage(err)
	}
	return program.RunContext(ctx, append([]string{"fovea"}, args...))
}

func (a *app) program() *cli.App {
	badFlag := func(_ *cli.Context, err error, _ bool) error { return project.Usage(err) }
	verbs := []*cli.Command{
		a.initVerb(), a.runVerb(), a.acceptVerb(), a.checkVerb(), a.statusVerb(), a.kindsVerb(),
		a.uiVerb(), a.showVerb(), a.exportVerb(), a.diffVerb(), a.historyVerb(), a.lineageVerb(), a.graphVerb(),
		a.reportVerb(), a.tagVerb(), a.checkoutVerb(), a.logsVerb(), a.debugVerb(),
		a.lockVerb(), a.verifyVerb(), a.gcVerb(), a.fsckVerb(),
		a.pushVerb(), a.pullVerb(),
		a.completionVerb(),
	}
	for _, verb := range verbs {
		verb.OnUsageError, verb.HideHelpCommand = badFlag, true
	}
	return &cli.App{
		Name: "fovea", HelpName: "fovea", Usage: "run a pipeline of stages, and rerun only what changed",
		UsageText:   "fovea [-C DIR] [-f FILE] VERB [ARGUMENTS]",
		Description: "Start with:\n  fovea init demo && cd demo\n  fovea run\n  fovea show results",
		Version:     version(), Commands: verbs, DisableSliceFlagSeparator: true,
		OnUsageError: badFlag, ExitErrHandler: func(*cli.Context, error) {}, Before: a.enter,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "C", Usage: "work in the folder `DIR`"},
			&cli.StringFlag{Name: "f", Value: project.DefaultFile, Usage: "read the pipeline from `FILE`"},
			&cli.StringFlag{
				Name: "store", EnvVars: []string{"FOVEA_STORE"}, DefaultText: ".fovea/store",
				Usage: "keep results in `DIR`, which projects can share",
			},
			&cli.StringFlag{
				Name: "remote", EnvVars: []string{"FOVEA_REMOTE"},
				Usage: "share results through `URL`: s3://BUCKET/PREFIX, a folder, or off",
			},
		},
	}
}

func version() string {
	name := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func (a *app) enter(c *cli.Context) error {
	for _, flag := range []string{"-C", "-f", "--store"} {
		if name := strings.TrimLeft(flag, "-"); c.IsSet(name) && (name != "store" || c.String(name) != os.Getenv("FOVEA_STORE")) {
			a.flags += " " + flag + " " + shellWord(c.String(name))
		}
	}
	if dir := c.String("C"); dir != "" {
		if err := os.Chdir(dir); err != nil {
			return project.Usagef("-C %s: %w", dir, errors.Unwrap(err))
		}
	}
	return nil
}

// command spells a command that the user can paste.
func (a *app) command(verb string, args ...string) string {
	for _, arg := range args {
		verb += " " + shellWord(arg)
	}
	return "fovea" + a.flags + " " + verb
}

func shellWord(text string) string {
	if text != "" && !strings.ContainsAny(text, " \t\n'\"\\$`!*?[]{}()<>|&;#") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// success starts a line with a word in green.
func (a *app) success(word, format string, args ...any) {
	a.out.Printf(a.out.Paint(terminal.Green, word)+format, args...)
}

// unlessZero formats a count, or gives "" for none.
func unlessZero(format string, n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(format, n)
}

// rowsText is "" if rows were not counted.
func rowsText(some, total int) string {
	if total == 0 {
		return ""
	}
	return humanize.Comma(int64(some)) + " of " + humanize.Comma(int64(total)) + " rows"
}

func bytesText(n int64) string { return humanize.Bytes(uint64(n)) }

func (a *app) warn(text string) {
	a.warned = true
	a.err.Printf("%s %s\n", a.err.Paint(terminal.Yellow, "warning:"), text)
}

func (a *app) project(c *cli.Context) (*project.Project, error) {
	proj, err := project.Open(c.String("f"), c.String("store"))
	if err == nil {
		proj.RemoteChoice, err = chosenRemote(c)
	}
	return proj, err
}

func (a *app) finder(c *cli.Context) (artifact.Finder, error) {
	proj, err := a.project(c)
	if err != nil {
		return artifact.Finder{}, err
	}
	return artifact.NewFinder(proj, a.library), nil
}

func setFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "set", KeepSpace: true, Usage: "override a value: `KEY=VALUE`, where KEY is PARAM, PARAM.FIELD or STAGE.PARAM",
	}
}

func (a *app) load(c *cli.Context) (*project.Pipeline, error) {
	proj, err := a.project(c)
	if err != nil {
		return nil, err
	}
	set, err := a.set(c)
	if err != nil {
		return nil, err
	}
	pipeline, err := proj.Load(a.library, set)
	for i := 0; err == nil && i < len(set); i++ {
		key, _, _ := strings.Cut(set[i], "=")
		name, field, _ := strings.Cut(key, ".")
		isStage := slices.ContainsFunc(pipeline.Stages, func(s *graph.Stage) bool { return s.Name == name })
		if isStage && pipeline.Params[name].Get(field) != nil {
			a.warn(fmt.Sprintf("--set %s reaches only the stage %s; for the param, and all who use it, write params.%[1]s", key, name))
		}
	}
	return pipeline, err
}

func likeFlag() cli.Flag {
	return &cli.StringFlag{Name: "like", Usage: "take the values of the run `@RUN`, and then any --set"}
}

// set gives the arguments of --set, after those that --like stands for.
func (a *app) set(c *cli.Context) ([]string, error) {
	if !c.IsSet("like") {
		return c.StringSlice("set"), nil
	}
	finder, err := a.finder(c)
	if err != nil {
		return nil, err
	}
	if a.like == nil { // once, since a new run gives @~1 another meaning
		a.like, err = finder.Run(strings.TrimPrefix(c.String("like"), "@"))
	}
	if err != nil {
		return nil, project.Usage(err)
	}
	set, err := finder.Like(a.like)
	return append(set, c.StringSlice("set")...), err
}

func (a *app) waiting() { a.err.Printf("waiting for a run of this pipeline to end\n") }
