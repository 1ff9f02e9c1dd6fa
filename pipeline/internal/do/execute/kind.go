package execute

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// call gathers the inputs that Fovea or a kind reads in place. One whose parts are inherited is left to the builder.
func (a *attempt) call(ctx context.Context) (*kind.Call, error) {
	var warning sync.Mutex // a kind may warn from any goroutine
	call := &kind.Call{
		Job: a.Job.Name, Inputs: map[string][]kind.File{}, OutDir: a.dir, Progress: a.Progress, ExtraCore: a.ExtraCore,
		Log: func(line string) { fmt.Fprintln(a.log, line) },
		Warn: func(message string) {
			warning.Lock()
			defer warning.Unlock()
			fmt.Fprintln(a.log, "warning:", message)
			if a.Warn != nil {
				a.Warn(message)
			}
		},
	}
	seen := map[[2]string]bool{}
	ports := xslices.Filter(a.Sight.Ports, func(port key.Port) bool {
		inherited := a.Job.Parts != nil && a.Job.Parts.Inherited && port.Name == a.Job.Parts.Port
		return !inherited && (a.Job.Kind != nil || port.Table)
	})
	err := a.eachInput(ports, func(port key.Port, f key.Placed, in input) error {
		name := cmp.Or(in.Name, f.Name)
		if f.Place != "" {
			name = path.Join(f.Place, in.Name)
		}
		// Two patterns may match one file, but a table that is listed twice is meant twice.
		if in.Mode == content.Folder || !port.Table && seen[[2]string{port.Name, name}] {
			return nil
		}
		if len(port.Files) > 1 {
			seen[[2]string{port.Name, name}] = true
		}
		if call.Inputs[port.Name] == nil && f.Found != nil {
			call.Inputs[port.Name] = make([]kind.File, 0, len(f.Found.Entries))
		}
		origin := in.origin
		if f.Found == nil && in.Name == "" {
			origin += " " + f.Name // whose extension chooses a table's reader
		}
		place := f.Partitions() + in.Name
		file := kind.File{Path: in.path, Name: name, Origin: origin, Place: place, Labels: ref.Columns(f.Labels), Digest: in.Digest}
		call.Inputs[port.Name] = append(call.Inputs[port.Name], file)
		if a.checksOnlyAfter(f) {
			return nil
		}
		return a.readInPlace(ctx, in)
	})
	for _, port := range ports {
		for _, f := range xslices.Filter(port.Files, a.checksOnlyAfter) {
			a.unchecked = append(a.unchecked, uncheckedFolder{f, f.Found.Steady()})
		}
	}
	for _, port := range ports {
		if err == nil && port.Table && len(call.Inputs[port.Name]) == 0 {
			err = fmt.Errorf("input %s: %s holds no files", port.Name, port.Files[0].Origin)
		}
	}
	return call, err
}

func (a *attempt) runKind(ctx context.Context) error {
	call, err := a.call(ctx)
	if err != nil {
		return err
	}
	for _, output := range a.Job.Outputs {
		if err := disk.MkdirAll(filepath.Join(a.dir, output.Port)); err != nil {
			return err
		}
	}
	if a.Job.Parts == nil {
		return untilCancelled(ctx, func(ctx context.Context) error { return a.Job.Kind.Invoke(ctx, a.Job.Params, call) })
	}
	if err := a.beginParts(ctx, call); err != nil {
		return err
	}
	err = untilCancelled(ctx, a.builder.RunKind)
	if err != nil {
		_ = a.builder.Save(context.WithoutCancel(ctx)) // for the next try's sake, and no reason to hide the cause
	}
	return cmp.Or(a.builder.Damage(), err)
}

func untilCancelled(ctx context.Context, run func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- run(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select { // a goroutine cannot be killed, so one that does not stop is left behind
	case <-done:
	case <-time.After(time.Second):
	}
	return ctx.Err()
}

func (a *attempt) collectKind(ctx context.Context) (outputs []store.Output, err error) {
	for _, output := range a.Job.Outputs {
		if output.InParts {
			continue
		}
		written, err := os.ReadDir(filepath.Join(a.dir, output.Port))
		if err != nil {
			return nil, err
		}
		if len(written) != 1 {
			return nil, fmt.Errorf("%s must write one file or folder to its output %s, and wrote %d",
				a.Job.Kind.Name, output.Port, len(written))
		}
		item, _, err := a.collect(ctx, output.Port+"/"+written[0].Name())
		if err != nil {
			return nil, err
		}
		item.Name = written[0].Name()
		for _, other := range outputs {
			if other.Name == item.Name {
				return nil, fmt.Errorf("%s gave its outputs %s and %s one name, %s", a.Job.Kind.Name, other.Port, output.Port, item.Name)
			}
		}
		outputs = append(outputs, store.Output{Port: output.Port, Item: item})
	}
	if a.builder != nil {
		inParts, err := a.collectParts(ctx)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, inParts...)
	}
	slices.SortFunc(outputs, func(a, b store.Output) int { return strings.Compare(a.Port, b.Port) })
	return outputs, nil
}

// ExtraCores gives a kind the cores that its job holds beside the first, and then those from idle, which may be nil.
func ExtraCores(held int, idle func() (release func(), ok bool)) func() (release func(), ok bool) {
	inUse := make(chan struct{}, max(0, held-1))
	return func() (func(), bool) {
		select {
		case inUse <- struct{}{}:
			return func() { <-inUse }, true
		default:
		}
		if idle == nil {
			return nil, false
		}
		return idle()
	}
}
