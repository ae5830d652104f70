package fleet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetwave/fleetwave/hack/internal/process"
)

// Dir is the absolute path of a sandbox's directory, which may also hold files of the user's.
type Dir string

func (d Dir) path(elements ...string) string {
	return filepath.Join(string(d), filepath.Join(elements...))
}

const kubeconfigSuffix = ".kubeconfig"

// Kubeconfig returns the path of an admin's, for "hub" or a cluster.
func (d Dir) Kubeconfig(cluster string) string { return d.path(cluster + kubeconfigSuffix) }

// state is the one folder that belongs wholly to the sandbox.
func (d Dir) state(elements ...string) string {
	return d.path(".fleetwave-sandbox", filepath.Join(elements...))
}

// run holds what lasts only as long as the fleet: keys, etcd's data and the process table.
func (d Dir) run(elements ...string) string {
	return d.state("run", filepath.Join(elements...))
}

func (d Dir) processes() process.Table {
	return process.Table{Dir: d.run()}
}

// locked keeps other commands out of the directory while action runs.
func (d Dir) locked(action func() error) error {
	lock, err := process.Lock(d.state("lock"))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no sandbox: start one with `fleetwave-sandbox up --dir %[1]s`", d)
	}
	if err != nil {
		return err
	}
	return errors.Join(action(), lock.Close())
}

// claim records that the sandbox is about to create the named file outside its own folder, and returns its path.
func (d Dir) claim(name string) (string, error) {
	path := d.path(name)
	if _, err := os.Lstat(path); err == nil {
		return "", fmt.Errorf("%s was not written by the sandbox: move it, or use another --dir", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return "", err
	}
	claims, err := os.OpenFile(d.state("claims"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	_, err = claims.WriteString(name + "\n")
	return path, errors.Join(err, claims.Close())
}

// reset removes what an earlier fleet left, and nothing else.
func (d Dir) reset() error {
	claims, err := os.ReadFile(d.state("claims"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name := range strings.FieldsSeq(string(claims)) {
		if err := os.Remove(d.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(os.RemoveAll(d.state("claims")), os.RemoveAll(d.run()), os.Mkdir(d.run(), 0o700))
}
