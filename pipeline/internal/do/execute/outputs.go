package execute

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// collect hashes a file or folder of the job's, and adds it to the batch.
func (a *attempt) collect(ctx context.Context, name string) (content.Item, content.Listing, error) {
	info, err := disk.Stat(filepath.Join(a.dir, name))
	if err != nil {
		return content.Item{}, nil, err
	}
	if info.Mode != content.Folder {
		item, err := a.collectFile(ctx, name, info)
		item.Name = name
		return item, nil, err
	}
	entries, err := source.Walk(filepath.Join(a.dir, name), name)
	if err != nil {
		return content.Item{}, nil, err
	}
	listing := make(content.Listing, len(entries))
	for i, entry := range entries {
		listing[i].Mode = entry.Mode
		if entry.Mode != content.Folder {
			listing[i], err = a.collectFile(ctx, name+"/"+entry.Name, entry.Info)
			if err != nil {
				return content.Item{}, nil, err
			}
		}
		listing[i].Name = entry.Name
	}
	if a.builder != nil {
		listing = a.builder.Complete(filepath.Join(a.dir, name), listing)
	}
	item := listing.Item(name)
	return item, listing, a.batch.Write(item.Digest, listing.Encode)
}

// collectFile moves a file only if it is the job's alone. Behind a link may be one of the user's.
func (a *attempt) collectFile(ctx context.Context, name string, info disk.Info) (item content.Item, err error) {
	add := a.batch.Take
	if unix.Access(filepath.Dir(filepath.Join(a.dir, name)), unix.W_OK) != nil { // nothing can be moved out of that folder
		add = a.batch.Copy
	}
	for at := name; at != "."; at = path.Dir(at) {
		if own, err := disk.Lstat(filepath.Join(a.dir, at)); err != nil || own.Mode == "" || info.Links > 1 {
			add = a.batch.Copy
		}
	}
	item.Mode = info.Mode
	item.Digest, item.Size, err = add(ctx, filepath.Join(a.dir, name))
	return item, err
}

func (a *attempt) collectCommand(ctx context.Context) (outputs []store.Output, err error) {
	for _, output := range a.Job.Outputs {
		if err := a.checkWritten(output); err != nil {
			return nil, err
		}
	}
	for _, output := range a.Job.Outputs {
		item, listing, err := a.collect(ctx, output.Path)
		if err == nil && output.Contract != nil {
			err = a.checkContract(ctx, output, listing)
		}
		if err != nil {
			return nil, fmt.Errorf("output %s: %w", output.Port, err)
		}
		outputs = append(outputs, store.Output{Port: output.Port, Item: item})
	}
	return outputs, nil
}

func (a *attempt) checkWritten(output graph.Output) error {
	info, err := disk.Stat(filepath.Join(a.dir, output.Path))
	switch {
	case err != nil && disk.Exists(filepath.Join(a.dir, output.Path)):
		return fmt.Errorf("output %s: %s is a link that leads nowhere", output.Port, output.Path)
	case err != nil:
		return fmt.Errorf(`the command ended without writing its output %s; write it to "$%[1]s", which is %s%s`,
			output.Port, output.Path, a.strays())
	case info.Mode == "":
		return fmt.Errorf("output %s: %s is a pipe, a socket or a device, not a file", output.Port, output.Path)
	case info.Mode == content.Folder && !output.Folder:
		return fmt.Errorf("output %s: %s is a folder; declare it as %[2]s/", output.Port, output.Path)
	case info.Mode != content.Folder && output.Folder:
		return fmt.Errorf("output %s: %s is a file; declare it without the /", output.Port, output.Path)
	}
	return nil
}

// strays names what the command wrote instead.
func (a *attempt) strays() string {
	entries, _ := os.ReadDir(a.dir) // if that fails, there is only no hint
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !a.placed[name] && !strings.HasPrefix(name, ".") && len(names) < 5 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " (it wrote " + strings.Join(names, ", ") + ")"
}
