// Package tutorial follows docs/tutorial.md as a reader would.
package tutorial

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/e2e/internal/page"
)

// The reader's checkout has no source, so make is told that the programs are built.
const prelude = `make() { command make --old-file=build "$@"; }`

func TestEveryCommandPrintsWhatThePageShows(t *testing.T) {
	root := page.Checkout(t, "make")
	shell := page.Shell{Dir: newCheckout(t, root), Prelude: prelude, Patience: 8 * time.Minute}
	shell.Follow(t, filepath.Join(root, "docs", "tutorial.md"))
}

// newCheckout returns a folder that has what the page uses of a checkout, so that the fleet does not start in a
// developer's own .sandbox. The fleet is ended with the test, wherever the page has stopped.
func newCheckout(t *testing.T, root string) string {
	g := NewWithT(t)
	dir := t.TempDir()
	for _, name := range []string{"Makefile", "bin"} {
		g.Expect(os.Symlink(filepath.Join(root, name), filepath.Join(dir, name))).To(Succeed())
	}
	t.Cleanup(func() {
		down := exec.Command(filepath.Join(root, "bin", "fleetwave-sandbox"), "down", "--dir", filepath.Join(dir, ".sandbox"))
		output, err := down.CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), string(output))
	})
	return dir
}
