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

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// MaxBytes is how much one command reads. A hub stores no object of a fifth of that.
const MaxBytes = 8 << 20

// Document is one object of a file.
type Document struct {
	File string
	*unstructured.Unstructured
}

// Errorf names the file and the object.
func (d Document) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", d.File, strings.TrimSpace(d.GetKind()+" "+d.GetName()), fmt.Errorf(format, args...))
}

// Read takes files, folders with all that is below them, and "-" for stdin. A List gives its items.
func Read(paths []string, stdin io.Reader) ([]Document, error) {
	r := reader{left: MaxBytes}
	for _, path := range paths {
		var err error
		if path == "-" {
			err = r.read("stdin", stdin)
		} else {
			err = r.walk(path)
		}
		if err != nil {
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
	left      int64
}

func (r *reader) walk(root string) error {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return r.open(root)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden, entry.IsDir(), !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			return nil
		default:
			return r.open(filepath.Join(root, name))
		}
	})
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
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(encoding.UTF8Validator)), r.left+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	r.left -= int64(len(text))
	if r.left < 0 {
		return fmt.Errorf("%s: the input is larger than %d MiB", name, MaxBytes>>20)
	}
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), len(text))
	for number := 1; ; number++ {
		var raw runtime.RawExtension
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && raw.Raw != nil {
			err = r.add(name, raw.Raw)
		}
		if err != nil {
			return fmt.Errorf("%s: document %d: %w", name, number, err)
		}
	}
}

func (r *reader) add(file string, raw []byte) error {
	object := &unstructured.Unstructured{}
	err := json.Unmarshal(raw, &object.Object)
	if err != nil || object.GetAPIVersion() == "" || object.GetKind() == "" {
		return errors.New("it is not a Kubernetes object with apiVersion and kind")
	}
	if !strings.HasSuffix(object.GetKind(), "List") || object.GetName() != "" {
		r.documents = append(r.documents, Document{File: file, Unstructured: object})
		return nil
	}
	// This decoder gives the items of a DeploymentList their kind.
	var list unstructured.UnstructuredList
	if err := list.UnmarshalJSON(raw); err != nil {
		return err
	}
	for i, item := range list.Items {
		raw, err := item.MarshalJSON()
		if err == nil {
			err = r.add(file, raw)
		}
		if err != nil {
			return fmt.Errorf("items[%d]: %w", i, err)
		}
	}
	return nil
}
