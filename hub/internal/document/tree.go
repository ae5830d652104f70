package document

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// ErrOutside is a path that leaves a Tree.
var ErrOutside = errors.New("it is outside the source")

// Tree has the files that a Reader may open. Its paths are the operating system's.
type Tree interface {
	Open(path string) (fs.File, error)
	Stat(path string) (fs.FileInfo, error)
	Sub(folder string) (fs.FS, error)
	Abs(path string) (string, error)
	// CleanedAbs splits a path that exists into its folder and its file, which is empty for a folder.
	CleanedAbs(path string) (filesys.ConfirmedDir, string, error)
}

// Disk returns the files of this machine.
func Disk() Tree { return disk{} }

type disk struct{}

func (disk) Open(path string) (fs.File, error)     { return os.Open(path) }
func (disk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
func (disk) Sub(folder string) (fs.FS, error)      { return os.DirFS(folder), nil }
func (disk) Abs(path string) (string, error)       { return filepath.Abs(path) }

func (disk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	return filesys.MakeFsOnDisk().CleanedAbs(path)
}

// Memory returns a Tree of only these files, whose names are clean and have slashes.
func Memory(files map[string][]byte) Tree {
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: content}
	}
	return memory{tree}
}

// memory is not Kustomize's own tree, which refuses names with a space or a plus sign.
type memory struct{ files fs.FS }

// mount is where Kustomize sees the files. At the root, a path with one ".." too many would not be noticed.
const mount = string(filepath.Separator) + "source"

func (memory) Abs(path string) (string, error) {
	if filepath.IsAbs(path) || path != "" && os.IsPathSeparator(path[0]) {
		return filepath.Clean(path), nil
	}
	return filepath.Join(mount, path), nil
}

func (m memory) nameOf(path string) (string, error) {
	absolute, _ := m.Abs(path)
	name, err := filepath.Rel(mount, absolute)
	if err != nil || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s: %w", path, ErrOutside)
	}
	return filepath.ToSlash(name), nil
}

func (m memory) Open(path string) (fs.File, error) {
	name, err := m.nameOf(path)
	if err != nil {
		return nil, err
	}
	return m.files.Open(name)
}

func (m memory) Stat(path string) (fs.FileInfo, error) {
	name, err := m.nameOf(path)
	if err != nil {
		return nil, err
	}
	return fs.Stat(m.files, name)
}

func (m memory) Sub(folder string) (fs.FS, error) {
	name, err := m.nameOf(folder)
	if err != nil {
		return nil, err
	}
	return fs.Sub(m.files, name)
}

func (m memory) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	info, err := m.Stat(path)
	if err != nil {
		return "", "", err
	}
	absolute, _ := m.Abs(path)
	if info.IsDir() {
		return filesys.ConfirmedDir(absolute), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(absolute)), filepath.Base(absolute), nil
}
