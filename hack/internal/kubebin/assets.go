package kubebin

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Assets returns a directory of links to etcd, the API server and kubectl, as controller-runtime's envtest expects.
func (f Finder) Assets(ctx context.Context, etcd string) (string, error) {
	programs, err := f.Find(ctx)
	if err != nil {
		return "", err
	}
	links := map[string]string{"etcd": etcd, APIServer: programs[APIServer], Kubectl: programs[Kubectl]}
	// Naming the directory for its targets means that two checkouts never rewrite each other's links.
	sum := sha256.Sum256(fmt.Append(nil, links))
	dir := filepath.Join(f.CacheDir, fmt.Sprintf("assets-%x", sum[:6]))
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return dir, nil
}
