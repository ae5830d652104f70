// Command headers fails if an if or a switch hides an effect in its header, as in "if status.Outcome = done; stale {".
// The only statement allowed there is a declaration with :=. No linter of golangci-lint draws just that line.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: headers FILE_OR_DIRECTORY...")
	}
	var findings []string
	for _, root := range os.Args[1:] {
		found, err := checkTree(root)
		if err != nil {
			log.Fatal(err)
		}
		findings = append(findings, found...)
	}
	if len(findings) > 0 {
		log.Fatal(strings.Join(findings, "\n"))
	}
}

// checkTree checks a Go file, or all those under a directory.
func checkTree(root string) ([]string, error) {
	var findings []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && holdsNoSource(entry.Name()):
			return filepath.SkipDir
		case entry.IsDir() || filepath.Ext(path) != ".go":
			return nil
		}
		found, err := checkFile(path)
		findings = append(findings, found...)
		return err
	})
	return findings, err
}

// holdsNoSource reports whether a directory is no part of the code. bin has a checkout of the last release.
func holdsNoSource(name string) bool {
	return name == "bin" || name == "testdata" || strings.HasPrefix(name, ".")
}

func checkFile(path string) ([]string, error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	if ast.IsGenerated(file) {
		return nil, nil
	}
	var findings []string
	for node := range ast.Preorder(file) {
		statement := headerOf(node)
		if statement != nil && !declares(statement) {
			findings = append(findings, fmt.Sprintf("%s: give this statement a line of its own", positions.Position(statement.Pos())))
		}
	}
	return findings, nil
}

// headerOf returns the statement before the semicolon of an if or a switch, or nil.
func headerOf(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	case *ast.TypeSwitchStmt:
		return node.Init
	default:
		return nil
	}
}

func declares(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}
