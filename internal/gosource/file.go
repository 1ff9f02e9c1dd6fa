package gosource

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A file is one of Go source.
type file struct {
	*ast.File
	pkg   string
	text  []byte
	lines *token.File
	// header is the file's name and the tokens up to its package's, which hold its build constraints.
	header string
	// qualifiers has the paths of the imports whose names are known. Any declaration may use the others, which are in unnamed.
	qualifiers map[string]string
	unnamed    map[name]bool
	// imports stands for the initialisation of those imports that count even if nothing of them is used.
	// It is a pointer, or it would keep the whole syntax tree alive for the collector to scan.
	imports *Decl
}

// parse refuses a file that can refer to other packages' code in ways that are not followed.
func parse(pkg, base string, text []byte) (*file, bool) {
	set := token.NewFileSet()
	tree, err := parser.ParseFile(set, base, text, 0)
	if err != nil || bytes.Contains(text, []byte("//go:linkname ")) {
		return nil, false
	}
	f := &file{
		File: tree, pkg: pkg, text: text, lines: set.File(tree.Pos()), qualifiers: map[string]string{}, unnamed: map[name]bool{},
		imports: &Decl{Package: pkg, File: base, idents: []string{imported}, uses: map[name]bool{}},
	}
	header, _ := tokens(text[:f.lines.Offset(tree.Name.End())])
	f.header = fmt.Sprintf("%s %s %s", pkg, base, header)
	for _, spec := range tree.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // it compiled, so it is well formed
		qualifier, isOurs := path.Base(importPath), within(importPath, fovea)
		if spec.Name != nil {
			qualifier = spec.Name.Name
		}
		switch {
		case isOurs && qualifier == ".":
			return nil, false
		case isOurs:
			f.imports.uses[name{importPath, imported}] = true
			f.qualifiers[qualifier] = importPath
		case standard(importPath) && !slices.Contains([]string{"_", ".", "v2"}, qualifier):
			f.qualifiers[qualifier] = importPath
		case qualifier == "_" || !within(pkg, fovea):
			f.imports.uses[name{importPath, imported}] = true
			f.imports.digest = fmt.Appendln(f.imports.digest, f.header, qualifier, importPath)
		default:
			f.unnamed[name{importPath, imported}] = true
		}
	}
	return f, true
}

func (f *file) decls() []*Decl {
	decls := []*Decl{f.imports}
	from := f.lines.Offset(f.Name.End())
	for _, node := range f.Decls {
		to := f.lines.Offset(node.End())
		text, embeds := tokens(f.text[from:to])
		from = to
		if group, ok := node.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			continue
		}
		d := &Decl{
			Package: f.pkg, File: f.lines.Name(), FirstLine: f.lines.Line(node.Pos()), LastLine: f.lines.Line(node.End()),
			uses: maps.Clone(f.unnamed), embeds: embeds,
		}
		f.declare(d, node)
		f.findUses(d, node)

		// The tokens do not say which package a qualifier stands for.
		paths := map[string]bool{}
		for used := range d.uses {
			paths[used.pkg] = true
		}
		digest := sha256.Sum256(fmt.Appendln(text, f.header, slices.Sorted(maps.Keys(paths))))
		d.digest = digest[:]
		decls = append(decls, d)
	}
	return decls
}

// documented matches the tag of a port or parameter that ends with its doc, which only people read.
var documented = regexp.MustCompile("^(`(?:port|param):.*) doc:\"[^\"]*\"`$")

// tokens rewrites source without comments or layout, but with its directives. It also gives the patterns of go:embed lines.
func tokens(source []byte) (text []byte, embeds []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, scanner.ScanComments)
	var separator token.Token // held back, since the last of a list is there or not as the lines are broken
	for {
		_, kind, literal := s.Scan()
		switch kind {
		case token.EOF:
			return text, embeds
		case token.COMMA, token.SEMICOLON:
			if separator != 0 {
				text = append(text, byte(separator))
			}
			separator = kind
			continue
		case token.RPAREN, token.RBRACE:
			separator = 0
		case token.COMMENT:
			if !strings.HasPrefix(literal, "//go:") {
				continue
			}
			words := strings.Fields(literal)
			if words[0] == "//go:embed" {
				embeds = append(embeds, words[1:]...)
			}
		case token.STRING:
			literal = documented.ReplaceAllString(literal, "$1")
		}
		if separator != 0 {
			text, separator = append(text, byte(separator)), 0
		}
		text = append(append(append(text, byte(kind)), literal...), 0)
	}
}
