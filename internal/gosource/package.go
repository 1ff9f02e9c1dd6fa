package gosource

import (
	"crypto/sha256"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A name is an identifier in a package. That of an unexported method starts with a dot.
type name struct{ pkg, ident string }

// imported is the identifier for what importing a package runs, such as its init functions.
const imported = "init"

// An index lists a package's declarations under each identifier that can lead to them.
type index map[string][]*Decl

// A Decl is a top-level declaration, or the files of a package that are not Go.
type Decl struct {
	Package, File       string
	FirstLine, LastLine int

	order  int
	digest []byte
	uses   map[name]bool
	// idents lead to it, but to a method only once all that it needs is reached: its type and, if it is unexported, its name.
	idents []string
	needs  []name
	embeds []string
}

// read returns nil unless the folder holds Go source whose references can be followed, and what that source embeds.
func read(files fs.FS, importPath string) index {
	entries, _ := fs.ReadDir(files, ".")
	// Assembly can use any declaration of its package. A package of someone else's may be set up from code that is not seen here.
	whole := !within(importPath, fovea)
	var decls []*Decl
	for _, entry := range entries {
		if entry.IsDir() || isTest(entry.Name()) {
			continue
		}
		text, err := fs.ReadFile(files, entry.Name())
		if err != nil {
			return nil
		}
		switch path.Ext(entry.Name()) {
		case ".go":
			f, ok := parse(importPath, entry.Name(), text)
			if !ok {
				return nil
			}
			decls = append(decls, f.decls()...)
			whole = whole || f.Name.Name != path.Base(importPath) // its importers' references are not recognised
		case ".s", ".syso":
			whole = true
			if strings.Contains(string(text), "∕") { // as in the name of another package's symbol
				return nil
			}
		}
	}
	if len(decls) == 0 {
		return nil
	}
	if whole {
		hash := sha256.New()
		if hashFiles(hash, files, ".", func(file string) bool { return isData(files, file) }) != nil {
			return nil
		}
		decls = append(decls, &Decl{Package: importPath, digest: hash.Sum(nil)})
	}
	p := index{}
	for i, d := range decls {
		d.order = i
		if d.addEmbedded(files) != nil {
			return nil
		}
		if whole && d.embeds == nil { // which may be only the package's own source, comments and all
			d.idents = append(d.idents, imported)
		}
		for _, ident := range d.idents {
			p[ident] = append(p[ident], d)
		}
	}
	return p
}

// isData reports a file that is not Go, and is in no package below.
func isData(files fs.FS, file string) bool {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		entries, _ := fs.ReadDir(files, folder)
		if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return path.Ext(entry.Name()) == ".go" }) {
			return false
		}
	}
	return path.Ext(file) != ".go"
}

// addEmbedded puts the files of a go:embed line in the digest. It fails if they are missing, since an edit would then go unseen.
func (d *Decl) addEmbedded(files fs.FS) error {
	for _, pattern := range d.embeds {
		matches, _ := fs.Glob(files, strings.TrimPrefix(pattern, "all:"))
		if len(matches) == 0 {
			return fs.ErrNotExist
		}
		hash := sha256.New()
		for _, match := range matches {
			if err := hashFiles(hash, files, match, func(string) bool { return true }); err != nil {
				return err
			}
		}
		d.digest = hash.Sum(d.digest)
	}
	return nil
}
