package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
)

var (
	// ErrKustomizationBelow is a folder of plain manifests with a Kustomize folder in it.
	ErrKustomizationBelow = errors.New("it has no kustomization.yaml")
	// ErrStrayKustomization is one of Kustomize's own kinds among plain manifests.
	ErrStrayKustomization = errors.New("is built only as the kustomization.yaml of a folder")

	errNoObject = errors.New("it is not a Kubernetes object with apiVersion and kind")
)

// Reader collects documents. A List gives its items.
type Reader struct {
	documents []Document
	used      usage
}

// NewReader returns a Reader whose limits hold for all that it reads together.
func NewReader(limits Limits) *Reader { return &Reader{used: usage{limits: limits}} }

// Documents returns those read so far, in that order.
func (r *Reader) Documents() []Document { return r.documents }

// ReadPath takes a file, or a folder with all that is below it. A Kustomize folder gives what it builds.
func (r *Reader) ReadPath(tree Tree, path string) error {
	switch info, err := tree.Stat(path); {
	case err != nil:
		return err
	case info.IsDir() && hasKustomization(tree, path):
		return r.build(tree, path)
	case info.IsDir():
		return r.walk(tree, path)
	case isKustomization(path):
		return r.build(tree, filepath.Dir(path))
	default:
		return r.open(tree, path)
	}
}

func (r *Reader) walk(tree Tree, root string) error {
	folder, err := tree.Sub(root)
	if err != nil {
		return err
	}
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() && hasKustomization(tree, path):
			// To build them all would give a base along with each of its overlays.
			return fmt.Errorf("%s: %w, but %s below it has", root, ErrKustomizationBelow, path)
		case hidden, entry.IsDir(), !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			return nil
		default:
			return r.open(tree, path)
		}
	})
}

func (r *Reader) build(tree Tree, folder string) error {
	built, err := kustomize(tree, folder, r.used.limits)
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	return r.Read(folder, bytes.NewReader(built))
}

func (r *Reader) open(tree Tree, path string) error {
	file, err := tree.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.Read(path, file)
}

// Read takes YAML or JSON, and calls it by that name.
func (r *Reader) Read(name string, from io.Reader) error {
	text, err := r.used.readText(from)
	if err == nil {
		err = eachDocument(text, func(document []byte) error { return r.decode(name, document) })
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Text returns YAML or JSON that need not hold objects, as UTF-8. It counts towards the limits.
func (r *Reader) Text(from io.Reader) ([]byte, error) { return r.used.readText(from) }

// decode takes one document, which in JSON may be several objects in a row.
func (r *Reader) decode(file string, document []byte) error {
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

func (r *Reader) addJSON(file string, raw []byte) error {
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(raw, &object.Object); err != nil {
		return errNoObject
	}
	return r.add(file, object)
}

func (r *Reader) add(file string, object *unstructured.Unstructured) error {
	switch {
	case object.GetAPIVersion() == "" || object.GetKind() == "":
		return errNoObject
	case object.GroupVersionKind().Group == kustomizeGroup:
		return fmt.Errorf("a %s %w", object.GetKind(), ErrStrayKustomization)
	case strings.HasSuffix(object.GetKind(), "List") && object.GetName() == "":
		return r.addItems(file, object)
	}
	r.documents = append(r.documents, Document{File: file, Unstructured: object})
	return nil
}

func (r *Reader) addItems(file string, list *unstructured.Unstructured) error {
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
func (r *Reader) addItem(file string, list, item *unstructured.Unstructured) error {
	if item.GetAPIVersion() == "" && item.GetKind() == "" {
		item.SetAPIVersion(list.GetAPIVersion())
		item.SetKind(strings.TrimSuffix(list.GetKind(), "List"))
		if err := r.used.count(item.GetAPIVersion()+item.GetKind(), 0); err != nil {
			return err
		}
	}
	return r.add(file, item)
}
