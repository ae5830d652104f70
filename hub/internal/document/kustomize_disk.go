package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// maxReads stops bases that each name the next twice, and so double the work at each step.
const maxReads = 100

// guardedDisk holds the files that Kustomize reads to the same rules as any other input.
type guardedDisk struct {
	// FileSystem is empty. A build calls only the two methods below.
	filesys.FileSystem
	tree  Tree
	used  usage
	reads map[string]int
	// named is the next file's path as its kustomization gives it. Kustomize resolves that just before it reads.
	named string
	// manifests have been named as YAML, and not yet read. Any other file may be a generator's data, and stays as it is.
	manifests map[string]bool
	// objects is about how many have been read, and stamp the most bytes that one kustomization adds to each.
	objects, stamp int
	// refusal is kept here because Kustomize takes a file that it cannot read for a folder, or for missing.
	refusal error
}

func newGuardedDisk(tree Tree, limits Limits) *guardedDisk {
	return &guardedDisk{
		FileSystem: filesys.MakeFsInMemory(), tree: tree, used: usage{limits: limits}, reads: map[string]int{}, manifests: map[string]bool{},
	}
}

func (d *guardedDisk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	d.named = filepath.Clean(path)
	folder, file, err := d.tree.CleanedAbs(path)
	if errors.Is(err, ErrOutside) {
		d.refusal = err
	}
	return folder, file, err
}

func (d *guardedDisk) ReadFile(path string) ([]byte, error) {
	if d.refusal != nil {
		return nil, d.refusal
	}
	file, err := d.tree.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := d.read(d.named, file)
	if err != nil {
		d.refusal = fmt.Errorf("%s: %w", d.named, err)
	}
	return content, d.refusal
}

func (d *guardedDisk) read(path string, file io.Reader) ([]byte, error) {
	d.reads[path]++
	if d.reads[path] > maxReads {
		return nil, overLimit("it is included more than %d times", maxReads)
	}
	if !isKustomization(path) && !d.manifests[path] {
		return d.used.readAll(file)
	}
	delete(d.manifests, path)
	text, err := d.used.readText(file)
	if err != nil {
		return nil, err
	}
	if !isKustomization(path) {
		d.objects += bytes.Count(text, []byte("apiVersion"))
		if d.objects*d.stamp > d.used.limits.Bytes {
			return nil, fmt.Errorf("%w once each object has the kustomization's labels and annotations", d.used.tooLarge())
		}
		return text, checkBuiltins(text)
	}
	var kustomization types.Kustomization
	if err := kustomization.Unmarshal(text); err != nil {
		return nil, err
	}
	d.stamp = max(d.stamp, stampOf(kustomization))
	sources, err := sourcesOf(kustomization)
	if err != nil {
		return nil, err
	}
	return text, d.expect(filepath.Dir(path), sources)
}

func stampOf(k types.Kustomization) (size int) {
	all := []map[string]string{k.CommonAnnotations, k.CommonLabels} //nolint:staticcheck // Kustomize still builds it.
	for _, label := range k.Labels {
		all = append(all, label.Pairs)
	}
	for _, pairs := range all {
		for key, value := range pairs {
			size += len(key) + len(value)
		}
	}
	return size
}

// expect takes in what a kustomization names, before Kustomize acts on it.
func (d *guardedDisk) expect(folder string, sources []source) error {
	for _, s := range sources {
		err := s.checkLocal()
		switch s.form {
		case manifestFile:
			d.manifests[filepath.Join(folder, s.value)] = true
		case inline:
			err = d.checkInline([]byte(s.value))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.field, err)
		}
	}
	return nil
}

func (d *guardedDisk) checkInline(text []byte) error {
	if err := d.used.measure(text); err != nil {
		return err
	}
	return checkBuiltins(text)
}
