// Package input reads the files that the CLI is given, and checks them as an API server would.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
)

var errNoObject = errors.New("it is not a Kubernetes object with apiVersion and kind")

// Document is one object of a file.
type Document struct {
	File string
	*unstructured.Unstructured
}

// Errorf names the file and the object.
func (d Document) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", d.File, strings.TrimSpace(d.GetKind()+" "+d.GetName()), fmt.Errorf(format, args...))
}

// Read takes files, folders with all that is below them, and "-" for stdin. A List gives its items, and a Kustomize
// folder what it builds.
func Read(paths []string, stdin io.Reader) ([]Document, error) {
	var r reader
	for _, path := range paths {
		if err := r.readPath(path, stdin); err != nil {
			return nil, err
		}
	}
	if len(r.documents) == 0 {
		return nil, fmt.Errorf("%s: there is no Kubernetes object in it", strings.Join(paths, ", "))
	}
	return r.documents, nil
}

type reader struct {
	documents []Document
	used      usage
}

func (r *reader) readPath(path string, stdin io.Reader) error {
	if path == "-" {
		return r.read("stdin", stdin)
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return err
	case info.IsDir() && hasKustomization(path):
		return r.build(path)
	case info.IsDir():
		return r.walk(path)
	case isKustomization(path):
		return r.build(filepath.Dir(path))
	default:
		return r.open(path)
	}
}

func (r *reader) walk(root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() && hasKustomization(path):
			// To build them all would give a base along with each of its overlays.
			return fmt.Errorf("%s: it has no kustomization.yaml, but %s below it has; give -f each folder that is to be built", root, path)
		case hidden, entry.IsDir(), !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			return nil
		default:
			return r.open(path)
		}
	})
}

func (r *reader) build(folder string) error {
	built, err := kustomize(folder)
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	return r.read(folder, bytes.NewReader(built))
}

func (r *reader) open(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.read(path, file)
}

func (r *reader) read(name string, from io.Reader) error {
	text, err := r.used.readText(from)
	if err == nil {
		err = eachDocument(text, func(document []byte) error { return r.decode(name, document) })
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// decode takes one document, which in JSON may be several objects in a row.
func (r *reader) decode(file string, document []byte) error {
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(document), len(document))
	for number := 1; ; number++ {
		var raw runtime.RawExtension
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && raw.Raw != nil {
			err = r.addJSON(file, raw.Raw)
		}
		if err != nil && number > 1 {
			return fmt.Errorf("object %d: %w", number, err)
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) addJSON(file string, raw []byte) error {
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(raw, &object.Object); err != nil {
		return errNoObject
	}
	return r.add(file, object)
}

func (r *reader) add(file string, object *unstructured.Unstructured) error {
	switch {
	case object.GetAPIVersion() == "" || object.GetKind() == "":
		return errNoObject
	case object.GroupVersionKind().Group == kustomizeGroup:
		return fmt.Errorf("a %s is built only as the kustomization.yaml of a folder; give -f that folder", object.GetKind())
	case strings.HasSuffix(object.GetKind(), "List") && object.GetName() == "":
		return r.addItems(file, object)
	}
	r.documents = append(r.documents, Document{File: file, Unstructured: object})
	return nil
}

func (r *reader) addItems(file string, list *unstructured.Unstructured) error {
	if list.Object["items"] == nil {
		return nil
	}
	if !list.IsList() {
		return errors.New("items: it is not a list")
	}
	items, err := list.ToList()
	if err != nil {
		return fmt.Errorf("items: %w", err)
	}
	for i := range items.Items {
		if err := r.addItem(file, list, &items.Items[i]); err != nil {
			return fmt.Errorf("items[%d]: %w", i, err)
		}
	}
	return nil
}

// addItem gives a kind to an item of a list such as a DeploymentList, in which an API server leaves it out.
func (r *reader) addItem(file string, list, item *unstructured.Unstructured) error {
	if item.GetAPIVersion() == "" && item.GetKind() == "" {
		item.SetAPIVersion(list.GetAPIVersion())
		item.SetKind(strings.TrimSuffix(list.GetKind(), "List"))
		if err := r.used.count(item.GetAPIVersion()+item.GetKind(), 0); err != nil {
			return err
		}
	}
	return r.add(file, item)
}
