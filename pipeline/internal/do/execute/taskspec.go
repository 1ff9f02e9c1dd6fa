package execute

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/do/parts"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/schemas"
)

// A TaskSpec is a task as plain data, for this program on another machine. It has the names in pass_env, never their values.
type TaskSpec struct {
	Key       key.Key
	Force     bool
	Resources graph.Resources
	Sharing   Sharing

	Large, NoRoom bool
	Voucher       key.Voucher

	Parts             *graph.Parts
	Previous, BatchOf content.Digest
	Question          *parts.Question

	Log, Checkpoint, Failed string

	Kind    string
	With    *node.Node
	Command *graph.Command
	Tools   []key.Tool
	Inputs  []packedInput
	Outputs []packedOutput
}

type packedInput struct {
	Port        string
	Many, Table bool
	Files       []packedFile
}

type packedFile struct {
	Source graph.Source
	Item   content.Item
	Origin string
	Found  string // the name under which a user's file or folder travels
}

type packedOutput struct {
	Port, Path, Contract string
	Folder, InParts      bool
	Fields               []schemas.Field
}

// Pack leaves the lists of the user's files to send, since they can be long and a sweep's jobs share them.
func Pack(t *Task, send func(*source.Found) (name string, err error)) (_ *TaskSpec, err error) {
	p := &TaskSpec{
		Key: t.Key, Force: t.Force, Resources: t.Job.Resources, Log: t.Log, Checkpoint: t.Checkpoint, Failed: t.Failed,
		With: t.Job.With, Command: t.Job.Command, Tools: t.Sight.Tools,
		Sharing: t.Sharing, Large: t.Sight.Large, NoRoom: t.Sight.NoRoom, Voucher: t.Sight.Voucher,
		Parts: t.Job.Parts, Previous: t.Previous, BatchOf: t.Sight.BatchOf, Question: t.Question,
	}
	if t.Job.Kind != nil {
		p.Kind = t.Job.Kind.Name
	}
	for i, in := range t.Job.Inputs {
		files := make([]packedFile, len(in.Sources))
		for j, f := range t.Sight.Ports[i].Files {
			wiring := graph.Source{Item: in.Sources[j].Item, Link: f.Link, Gathered: f.Labels, InParts: f.InParts}
			files[j] = packedFile{Source: wiring, Item: f.Item, Origin: f.Origin}
			if f.Found == nil {
				continue
			}
			files[j].Found, err = send(f.Found)
			if err != nil {
				return nil, err
			}
		}
		p.Inputs = append(p.Inputs, packedInput{in.Port, in.Many, in.Table, files})
	}
	for _, output := range t.Job.Outputs {
		packed := packedOutput{Port: output.Port, Path: output.Path, Folder: output.Folder, InParts: output.InParts}
		if output.Contract != nil {
			packed.Contract, packed.Fields = output.Contract.Name, output.Contract.Fields
		}
		p.Outputs = append(p.Outputs, packed)
	}
	return p, nil
}

// Open makes a task of one try from this machine's code, tools and files.
// It refuses one whose key then differs, since its result would be a wrong hit for ever.
func (p *TaskSpec) Open(
	ctx context.Context, l *Local, library graph.Library, project string, receive func(name string) (*source.Found, error),
) (*Task, error) {
	t := &Task{
		Job:   &graph.Job{Command: p.Command, Parts: p.Parts, Policy: graph.Policy{Resources: p.Resources}},
		Force: p.Force, Log: p.Log, Checkpoint: p.Checkpoint, Failed: p.Failed,
		Sharing: p.Sharing, Sight: key.Sight{Large: p.Large, NoRoom: p.NoRoom, BatchOf: p.BatchOf, Voucher: p.Voucher},
		Previous: p.Previous, Question: p.Question,
		Progress: func(int, int) {}, Computed: func() {}, queued: true,
	}
	if err := p.openCode(ctx, l, library, project, t); err != nil {
		return nil, err
	}
	for _, output := range p.Outputs {
		t.Job.Outputs = append(t.Job.Outputs, graph.Output{
			Port: output.Port, Path: output.Path, Folder: output.Folder, InParts: output.InParts,
			Contract: output.contract(),
		})
	}
	for _, packed := range p.Inputs {
		in, files := graph.Input{Port: packed.Port, Many: packed.Many, Table: packed.Table}, make([]key.Placed, len(packed.Files))
		for i, f := range packed.Files {
			in.Sources, files[i] = append(in.Sources, f.Source), (key.Placed{Item: f.Item, Origin: f.Origin})
			if f.Found == "" {
				continue
			}
			found, err := receive(f.Found)
			if err == nil {
				// A snapshot may be gone with its run, and links never lead to one.
				if found.Steady() == found || t.Sight.Links(key.Placed{Item: f.Item, Link: f.Source.Link}) {
					found.Snapshot = nil
				}
				err = l.restamp(ctx, found.Steady())
			}
			files[i].Found = found
			if err != nil {
				return nil, err
			}
		}
		t.Sight.Ports = append(t.Sight.Ports, key.See(t.Job, in, files))
	}
	code, err := new(key.Identities).Of(t.Job, t.Sight.Ports)
	if err != nil {
		return nil, err
	}
	t.Sight.Code = code
	t.Key = key.Of(t.Job, t.Sight)
	if t.Key != p.Key {
		notes := key.Sight{Tools: slices.Concat(p.Tools, t.Sight.Tools)}.Notes()
		change := key.Change{Before: p.Key.Lines, After: t.Key.Lines, Origins: t.Sight.Origins(), Note: func(digest content.Digest) []byte {
			if text := notes[digest]; text != nil {
				return text()
			}
			return nil
		}}
		return nil, fmt.Errorf("its key differs from the one that it was submitted with, so it did not run: %s",
			strings.Join(change.Explain(), "; "))
	}
	return t, nil
}

func (p *TaskSpec) openCode(ctx context.Context, l *Local, library graph.Library, project string, t *Task) (err error) {
	if p.Command != nil {
		t.Sight.Tools = make([]key.Tool, len(p.Command.Tools))
		for i := 0; err == nil && i < len(p.Command.Tools); i++ {
			t.Sight.Tools[i], err = l.Supervisor.Tool(ctx, p.Command.Tools[i], project, p.Command.Environment)
		}
		return err
	}
	t.Job.Kind = library.Kind(p.Kind)
	if t.Job.Kind == nil {
		return fmt.Errorf("this program has no kind %s", p.Kind)
	}
	problems := &node.Problems{}
	t.Job.Params = t.Job.Kind.Decode(p.With, node.Pos{Origin: &node.Origin{Name: p.Kind}}, problems)
	return problems.Err()
}

func (o packedOutput) contract() *schemas.Contract {
	if o.Contract == "" {
		return nil
	}
	for _, builtIn := range schemas.Contracts() {
		if builtIn.Name == o.Contract {
			return &builtIn
		}
	}
	return &schemas.Contract{Name: o.Contract, Fields: o.Fields}
}

// restamp gives the user's files the stamps that this machine sees. Another stamp is no change, but other bytes are.
func (l *Local) restamp(ctx context.Context, found *source.Found) error {
	for i, entry := range found.Entries {
		if entry.Mode == content.Folder {
			continue
		}
		path, item := filepath.Join(found.Root, entry.Name), found.ItemAt(i)
		changed := &source.ChangedError{Path: path, Shown: source.Below(found.Shown, entry.Name)}
		info, err := disk.Stat(path)
		if err != nil {
			return &remoteError{fmt.Sprintf("%s is gone, or is not on a shared file system: %v", changed.Shown, err), changed}
		}
		if info.Stamp == entry.Stamp {
			continue
		}
		digest, err := l.Digests.Of(ctx, path, &info, time.Now())
		if err != nil {
			return err
		}
		if digest != item.Digest || info.Mode != item.Mode {
			return changed
		}
		found.Entries[i].Info = info
	}
	return nil
}
