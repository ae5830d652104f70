package page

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

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
)

// Shell is the reader's. It ends at the first command that fails.
type Shell struct {
	Dir string
	// Env is added to the test's own.
	Env []string
	// Prelude runs before the page's commands.
	Prelude  string
	Patience time.Duration
}

// Follow fails the test unless each command of a page succeeds, and prints what the page shows.
func (s Shell) Follow(t *testing.T, path string) {
	g := NewWithT(t)
	page, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	steps, err := stepsOf(string(page))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(steps).NotTo(BeEmpty(), "the page has no commands")

	name := filepath.Base(path)
	outputs, err := s.run(t, steps)
	for i, output := range outputs {
		t.Logf("%s:%d printed:\n%s", name, steps[i].line, output)
	}
	if err != nil {
		t.Errorf("the shell failed in step %d of %d, the last that is logged above: %v", len(outputs), len(steps), err)
	}
	for i, output := range outputs {
		if line := firstMissing(steps[i].shown, output); line != "" {
			t.Errorf("%s:%d did not print: %s", name, steps[i].line, line)
		}
	}
}

// run returns the output of each step that began.
func (s Shell) run(t *testing.T, steps []step) ([]string, error) {
	outputDir := t.TempDir()
	var script strings.Builder
	fmt.Fprintf(&script, "set -e -o pipefail\n%s\n", s.Prelude)
	for i, step := range steps {
		fmt.Fprintf(&script, "{\n%s\n} >\"$1/%d\" 2>&1\n", strings.Join(step.commands, "\n"), i)
	}

	ctx, cancel := context.WithTimeout(t.Context(), s.Patience)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", script.String(), "page", outputDir)
	shell.Dir = s.Dir
	shell.Env = append(shell.Environ(), s.Env...)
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

// Checkout returns the repository's root. It skips a short test, and one that lacks bash, the programs of `make build`,
// or the others that it names.
func Checkout(t *testing.T, others ...string) string {
	if testing.Short() {
		t.Skip("it starts a fleet")
	}
	root, err := filepath.Abs(bed.Root)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	programs := append([]string{"bash"}, others...)
	for _, name := range []string{"fleetwave", "fleetwave-hub", "fleetwave-agent", "fleetwave-sandbox"} {
		programs = append(programs, filepath.Join(root, "bin", name))
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			bed.Lacking(t, fmt.Errorf("the page needs this program, and those of `make build`: %w", err))
		}
	}
	return root
}
