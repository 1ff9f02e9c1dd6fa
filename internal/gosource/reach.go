package gosource

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Code is what some names can reach.
type Code struct {
	// Identity changes with the tokens of Decls, and the versions of Go and of the modules that they use.
	// It is "" if one of those is unknown, and the [Executable] must then stand in.
	Identity string
	Decls    []*Decl
}

// A walk gathers the declarations that names lead to.
type walk struct {
	skip    func(fromPackage string, to name) bool
	seen    map[name]bool
	reached map[*Decl]bool
	outside map[outsideImport]bool
}

// An outsideImport is one of a package without source.
type outsideImport struct {
	path    string
	byFovea bool
}

func reach(start []name, skip func(fromPackage string, to name) bool) *walk {
	w := &walk{skip, map[name]bool{}, map[*Decl]bool{}, map[outsideImport]bool{}}
	for _, n := range start {
		w.visit(fovea, n)
	}
	return w
}

func (w *walk) visit(from string, n name) {
	if n.pkg == self || w.skip(from, n) {
		return
	}
	p := load(n.pkg)
	if p == nil {
		w.outside[outsideImport{n.pkg, within(from, fovea)}] = true
	}
	if w.seen[n] {
		return
	}
	w.seen[n] = true
	for _, d := range p[n.ident] {
		waits := n.ident != imported && slices.ContainsFunc(d.needs, func(needed name) bool { return !w.seen[needed] })
		if waits || w.reached[d] {
			continue
		}
		w.reached[d] = true
		for used := range d.uses {
			w.visit(n.pkg, used)
		}
	}
}

func (w *walk) code() Code {
	// The order of the source is kept, since it is that of initialisation.
	decls := slices.SortedFunc(maps.Keys(w.reached), func(a, b *Decl) int {
		return cmp.Or(strings.Compare(a.Package, b.Package), a.order-b.order)
	})
	versions := map[string]bool{}
	for each := range w.outside {
		if !standard(each.path) {
			versions[modulesBehind(each.path, each.byFovea)] = true
		}
	}
	if versions[""] {
		return Code{Decls: decls}
	}
	hash := sha256.New()
	fmt.Fprintln(hash, toolchain(), slices.Sorted(maps.Keys(versions)))
	for _, d := range decls {
		hash.Write(d.digest)
	}
	return Code{fmt.Sprintf("%x", hash.Sum(nil)), decls}
}
