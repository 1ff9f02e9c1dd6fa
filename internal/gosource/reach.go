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
	skip     func(fromPackage string, to name) bool
	seen     map[name]bool
	reached  map[*Decl]bool
	versions map[string]bool // from modulesBehind
}

func reach(start []name, skip func(fromPackage string, to name) bool) *walk {
	w := &walk{skip, map[name]bool{}, map[*Decl]bool{}, map[string]bool{}}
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
	if p == nil && !standard(n.pkg) {
		w.versions[modulesBehind(n.pkg, within(from, fovea))] = true
	}
	if w.seen[n] {
		return
	}
	w.seen[n] = true
	for _, d := range p[n.ident] {
		if w.reached[d] || n.ident != imported && slices.ContainsFunc(d.needs, func(n name) bool { return !w.seen[n] }) {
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
	if w.versions[""] {
		return Code{Decls: decls}
	}
	hash := sha256.New()
	fmt.Fprintln(hash, toolchain(), slices.Sorted(maps.Keys(w.versions)))
	for _, d := range decls {
		hash.Write(d.digest)
	}
	return Code{fmt.Sprintf("%x", hash.Sum(nil)), decls}
}
