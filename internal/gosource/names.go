package gosource

import (
	"go/ast"
	"go/token"
	"slices"
)

var (
	// pure functions have no effect, so a variable that is set by one matters only to its users.
	pure = []name{{stage, "Define"}, {"errors", "New"}, {"regexp", "MustCompile"}, {"sync", "OnceValue"}}
	// registrars are handed a package's source, which they do not make a part of its code.
	registrars = []name{{self, "Register"}, {stage, "EmbedSource"}}
)

// declare sets the identifiers that lead to a declaration. A group, as of constants with iota, is one.
func (f *file) declare(d *Decl, node ast.Decl) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv == nil {
			d.idents = []string{node.Name.Name}
			return
		}
		// An exported method may be called from anywhere, through an interface or by reflection. Another only where its package names it.
		d.idents = []string{leftmost(node.Recv.List[0].Type).Name}
		if !node.Name.IsExported() {
			d.idents = append(d.idents, "."+node.Name.Name)
		}
		for _, ident := range d.idents {
			d.needs = append(d.needs, name{f.pkg, ident})
		}
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				d.idents = append(d.idents, spec.Name.Name)
				if spec.Assign.IsValid() { // an alias can give methods to the type that it stands for
					d.idents = append(d.idents, imported)
				}
			case *ast.ValueSpec:
				for _, ident := range spec.Names {
					d.idents = append(d.idents, ident.Name)
				}
				if node.Tok == token.VAR && f.mayHaveEffects(spec) {
					d.idents = append(d.idents, imported)
				}
			}
		}
	}
}

// mayHaveEffects reports an initialiser that calls anything but a pure function.
func (f *file) mayHaveEffects(spec *ast.ValueSpec) (found bool) {
	ast.Inspect(spec, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && !slices.Contains(pure, f.resolve(call.Fun)) {
			found = true
		}
		_, isFunction := node.(*ast.FuncLit)
		return !isFunction
	})
	return found
}

// findUses sets the names that a declaration mentions.
func (f *file) findUses(d *Decl, root ast.Node) {
	// Code that sets a package's variable can change a job without being called by it.
	assigns := func(target ast.Expr) {
		if f.isGlobal(leftmost(target)) {
			d.idents = append(d.idents, imported)
		}
	}
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			return !slices.Contains(registrars, f.resolve(node.Fun))
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				assigns(target)
			}
		case *ast.IncDecStmt:
			assigns(node.X)
		case *ast.InterfaceType:
			for _, method := range node.Methods.List {
				for _, ident := range method.Names {
					d.uses[name{f.pkg, "." + ident.Name}] = true
				}
			}
		case *ast.SelectorExpr:
			d.uses[f.resolve(node)] = true
			f.findUses(d, node.X)
			return false
		case *ast.Ident:
			if f.isGlobal(node) {
				d.uses[name{f.pkg, node.Name}] = true
			}
		}
		return true
	})
}

// resolve gives the name of an identifier or selector, which may have type arguments.
func (f *file) resolve(expr ast.Expr) name {
	switch expr := expr.(type) {
	case *ast.IndexExpr:
		return f.resolve(expr.X)
	case *ast.Ident:
		return name{f.pkg, expr.Name}
	case *ast.SelectorExpr:
		if x, ok := expr.X.(*ast.Ident); ok && f.qualifiers[x.Name] != "" && f.isGlobal(x) {
			return name{f.qualifiers[x.Name], expr.Sel.Name}
		}
		return name{f.pkg, "." + expr.Sel.Name}
	}
	return name{}
}

// isGlobal is false for _, and for an identifier that the parser found declared in a function or a struct.
func (f *file) isGlobal(ident *ast.Ident) bool {
	return ident.Name != "_" && (ident.Obj == nil || ident.Obj == f.Scope.Lookup(ident.Name))
}

// leftmost gives the T of *T[U], or the v of v.field[i].
func leftmost(expr ast.Expr) *ast.Ident {
	for node := range ast.Preorder(expr) {
		if ident, ok := node.(*ast.Ident); ok {
			return ident
		}
	}
	return ast.NewIdent("_")
}
