// Package tutorial follows docs/tutorial.md as a reader would: it runs the page's commands in one shell, and compares
// what they print with what the page shows.
package tutorial

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const patience = 8 * time.Minute

// prelude ends the shell at the first command that fails. The reader's checkout has no source, so make is told that
// the programs are built.
const prelude = `set -e -o pipefail
make() { command make --old-file=build "$@"; }
`

func TestEveryCommandPrintsWhatThePageShows(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a fleet")
	}
	g := NewWithT(t)
	root, err := filepath.Abs("../..")
	g.Expect(err).NotTo(HaveOccurred())
	requirePrograms(t, root)
	page, err := os.ReadFile(filepath.Join(root, "docs", "tutorial.md"))
	g.Expect(err).NotTo(HaveOccurred())
	steps, err := stepsOf(string(page))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(steps).NotTo(BeEmpty())

	outputs, err := run(t, newCheckout(t, root), steps)
	for i, output := range outputs {
		t.Logf("tutorial.md:%d printed:\n%s", steps[i].line, output)
	}
	if err != nil {
		t.Errorf("the shell failed in step %d of %d, the last that is logged above: %v", len(outputs), len(steps), err)
	}
	for i, output := range outputs {
		if line := firstMissing(steps[i].shown, output); line != "" {
			t.Errorf("tutorial.md:%d did not print: %s", steps[i].line, line)
		}
	}
}

func requirePrograms(t *testing.T, root string) {
	programs := []string{"bash", "make"}
	for _, name := range []string{"fleetwave", "fleetwave-hub", "fleetwave-agent", "fleetwave-sandbox"} {
		programs = append(programs, filepath.Join(root, "bin", name))
	}
	for _, program := range programs {
		_, err := exec.LookPath(program)
		if err == nil {
			continue
		}
		why := fmt.Sprintf("the tutorial needs bash, make, and the programs of `make build`: %v", err)
		if os.Getenv("CI") != "" {
			t.Fatal(why)
		}
		t.Skip(why)
	}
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

// run returns the output of each step that began.
func run(t *testing.T, checkout string, steps []step) ([]string, error) {
	outputDir := t.TempDir()
	var script strings.Builder
	script.WriteString(prelude)
	for i, s := range steps {
		fmt.Fprintf(&script, "{\n%s\n} >\"$1/%d\" 2>&1\n", strings.Join(s.commands, "\n"), i)
	}

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", script.String(), "tutorial", outputDir)
	shell.Dir = checkout
	shell.Stderr = t.Output()
	// A command that hangs must end with the shell.
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	shellErr := shell.Run()

	var outputs []string
	for i := range steps {
		output, err := os.ReadFile(filepath.Join(outputDir, fmt.Sprint(i)))
		if err != nil {
			break
		}
		outputs = append(outputs, string(output))
	}
	return outputs, shellErr
}
