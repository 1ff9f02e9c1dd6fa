// Package publish keeps the output folder: plain copies of the current outputs.
//
// It removes a file only if it put it there, the file still matches, and the
// store has the same bytes. Anything else that is in the way moves to .kept.
package publish

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// Names in the output folder that no stage can have.
const (
	keptFolder    = ".kept"
	ownerFile     = ".fovea/owner"
	draftsFolder  = ".fovea/tmp"
	retiredFolder = ".fovea/old"
)

// A Folder is the output folder of one pipeline file.
type Folder struct {
	Dir, Shown string
	// Kept is told of each thing that is moved aside.
	Kept func(message string)

	store    *store.Store
	digests  *source.Digests
	manifest manifest
	// modeless reports a disk on which every file is executable, as exFAT and WSL's drives are by default.
	modeless func() bool
	drafts   atomic.Int64
	moving   sync.Mutex
	keptIn   string // a new folder for each run
}

// New describes the folder dir, whose manifest is in the folder state.
func New(dir, shown, state string, s *store.Store, digests *source.Digests) *Folder {
	f := &Folder{Dir: dir, Shown: shown, store: s, digests: digests}
	f.manifest.path = filepath.Join(state, "published-"+content.Of([]byte(shown)).Short())
	f.manifest.ignoresCase = sync.OnceValue(func() bool { return disk.Exists(f.at(strings.ToUpper(ownerFile))) })
	f.modeless = sync.OnceValue(func() bool {
		owner, _ := disk.Stat(f.at(ownerFile))
		return owner.Mode == content.Executable
	})
	return f
}

// at is the path of a name in the folder.
func (f *Folder) at(name string) string { return f.Dir + "/" + name }

// CheckOwner refuses a folder that another pipeline file publishes to.
func (f *Folder) CheckOwner(file string) error {
	text, err := disk.ReadFile(f.at(ownerFile))
	if err != nil || len(text) == 0 {
		return nil //nolint:nilerr // it has no owner
	}
	owner := filepath.Join(f.Dir, strings.TrimSuffix(string(text), "\n"))
	theirs, theirErr := disk.Stat(owner)
	if ours, err := disk.Stat(file); theirErr != nil || err != nil || ours.Device == theirs.Device && ours.Inode == theirs.Inode {
		return nil //nolint:nilerr // an owner that is gone was renamed or moved
	}
	return fmt.Errorf("%s holds the outputs of %s; give this file a folder of its own with output:, "+
		"or delete %[1]s/%[3]s to take it over", f.Shown, owner, ownerFile)
}

// Claim makes the folder the pipeline file's. The caller holds the project's lock.
func (f *Folder) Claim(ctx context.Context, file string) error {
	owner, err := filepath.Rel(f.Dir, file)
	if err != nil {
		return err
	}
	text, _ := disk.ReadFile(f.at(ownerFile)) // absent, in a new folder
	if string(text) != owner+"\n" {
		// If the owner was renamed, its manifest is under its old name.
		oldName := filepath.Base(strings.TrimSpace(string(text)))
		inherited := filepath.Join(f.manifest.path, "../..", oldName, filepath.Base(f.manifest.path))
		if len(text) > 0 && f.CheckOwner(file) == nil && disk.Exists(inherited) && inherited != f.manifest.path {
			if err := disk.Rename(inherited, f.manifest.path); err != nil {
				return err
			}
		}
		write := func(path string, data []byte) error {
			return disk.ReplaceVia(f.at(draftsFolder+"/claim"), path, data)
		}
		if err := errors.Join(f.CheckOwner(file), store.HideFromGit(f.Dir, write)); err != nil {
			return err
		}
		if err := write(f.at(ownerFile), []byte(owner+"\n")); err != nil {
			return err
		}
	}
	return errors.Join(disk.RemoveAll(f.at(draftsFolder)), f.clearRetired(ctx))
}

// Close saves the manifest.
func (f *Folder) Close() error {
	if f.drafts.Load() > 0 {
		_ = disk.RemoveAll(f.at(draftsFolder)) // or else by the next run
	}
	return errors.Join(f.clearRetired(context.Background()), f.manifest.save())
}

// Differs says how a job's published outputs are not the given ones, or returns "".
func (f *Folder) Differs(ctx context.Context, job string, outputs []store.Output) string {
	for _, output := range outputs {
		if how := f.differs(ctx, job+"/"+output.Name, output.Item); how != "" {
			return f.Shown + "/" + job + "/" + output.Name + how
		}
	}
	return ""
}

func (f *Folder) differs(ctx context.Context, name string, want content.Item) string {
	at := f.at(name)
	info, err := disk.Lstat(at)
	if err != nil {
		return " is missing"
	}
	if f.manifest.spelling(name) != name {
		return " has its name in another letter case"
	}
	found := content.Listing{{Name: name, Mode: info.Mode, Size: info.Size}}
	var digest content.Digest
	switch {
	case info.Mode == content.Folder && want.Mode == content.Folder:
		entries, err := source.Walk(at, name)
		if err != nil {
			return " differs"
		}
		listing, err := f.digests.List(ctx, at, entries, time.Now())
		if err != nil {
			return " differs"
		}
		if f.modeless() {
			takeModes(listing, f.store.Note(want.Digest))
		}
		digest, found = content.Of(listing.Encode()), below(name, listing)
	case info.Size == want.Size && (info.Mode == want.Mode || info.Mode == content.Executable && want.Mode == content.File && f.modeless()):
		digest, _ = f.digests.Of(ctx, at, &info, time.Now()) // what cannot be read differs
		found[0].Digest = digest
	}
	if digest != want.Digest {
		return " differs"
	}
	f.manifest.commit(found)
	return ""
}

// takeModes gives the files of a listing the modes that they have in an encoded one.
func takeModes(listing content.Listing, encoded []byte) {
	want, _ := content.ParseListing(encoded) // if it is damaged, the folder differs
	for i := range min(len(listing), len(want)) {
		if listing[i].Mode == content.Executable && want[i].Mode == content.File {
			listing[i].Mode = content.File
		}
	}
}

// below is a folder and what is in it, named from the top of the output folder.
func below(folder string, listing content.Listing) content.Listing {
	all := content.Listing{{Name: folder, Mode: content.Folder}}
	for _, item := range listing {
		item.Name = folder + "/" + item.Name
		all = append(all, item)
	}
	return all
}

// Publish makes a job's folder hold its outputs. All are copied before any is replaced.
func (f *Folder) Publish(ctx context.Context, job string, outputs []store.Output) error {
	var drafts []draft
	for _, output := range outputs {
		if name := job + "/" + output.Name; f.differs(ctx, name, output.Item) != "" {
			d, err := f.draft(ctx, name, output.Item)
			if err != nil {
				return err
			}
			drafts = append(drafts, d)
		}
	}
	for _, d := range drafts {
		if err := f.place(context.WithoutCancel(ctx), d); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) place(ctx context.Context, d draft) error {
	name := d.items[0].Name
	f.respell(name)
	occupied, err := f.makeWay(ctx, name, d.items[0].Mode)
	if err != nil {
		return err
	}
	if err := f.manifest.writeAhead(d.items); err != nil {
		return err
	}
	if occupied {
		err = f.swap(ctx, d, name)
	} else {
		err = disk.Rename(d.path, f.at(name))
	}
	if err != nil {
		return err
	}
	f.manifest.commit(d.items)
	for i, item := range d.items {
		if info, err := disk.Lstat(f.at(item.Name)); err == nil && info.Modified == d.dates[i] {
			f.digests.Trust(f.at(item.Name), info.Stamp, item.Digest)
		}
	}
	return nil
}

// makeWay clears what is not Fovea's from a path and the folders above it. What it leaves is replaced
// in one step: a file by renaming another over it, and otherwise, which it reports, by a swap.
func (f *Folder) makeWay(ctx context.Context, name string, mode content.Mode) (occupied bool, _ error) {
	info, err := disk.Lstat(f.at(name))
	switch {
	case err != nil:
	case info.Mode == content.Folder:
		return true, nil
	case f.isOurs(ctx, f.Dir, name, info):
		return mode == content.Folder, nil
	default:
		return false, f.clear(ctx, f.Dir, name)
	}
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if info, _ := disk.Stat(f.at(above)); info.Mode == content.Folder {
			break
		}
		if f.hasFile(above) {
			return false, f.clear(ctx, f.Dir, above)
		}
	}
	return false, nil
}
