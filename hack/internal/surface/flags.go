package surface

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

var (
	// Package flag writes "  -name type", and cobra "  -n, --name type   usage".
	flagLine = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--?\w[\w-]*)(?: (\w+))?`)
	// Cobra lists commands under headings of the program's own choice. Any part whose lines begin with a word may be such a list.
	listPart   = regexp.MustCompile(`(?m)^([A-Z][\w ]*):\n((?:  \w.*\n)+)`)
	otherParts = sets.New("Usage", "Aliases", "Examples")
)

// flagBreaks reads each program's own help, which is where users learn of its commands and flags.
func flagBreaks(ctx context.Context, released, current string) ([]string, error) {
	return lost("command", released, current, func(root string) (sets.Set[string], error) {
		programs, err := filepath.Glob(filepath.Join(root, "bin", "fleetwave*"))
		if err != nil {
			return nil, err
		}
		found := sets.New[string]()
		for _, program := range programs {
			if err := addCommand(ctx, found, program, nil); err != nil {
				return nil, err
			}
		}
		return found, nil
	})
}

func addCommand(ctx context.Context, found sets.Set[string], program string, words []string) error {
	name := strings.Join(slices.Concat([]string{filepath.Base(program)}, words), " ")
	help, err := exec.CommandContext(ctx, program, slices.Concat(words, []string{"--help"})...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s --help: %w: %s", name, err, help)
	}
	found.Insert(name)
	for _, flag := range flagLine.FindAllStringSubmatch(string(help), -1) {
		short, long, value := flag[1], flag[2], flag[3]
		found.Insert(strings.TrimSpace(name + " " + long + " " + value))
		if short != "" {
			found.Insert(name + " " + short + " for " + long)
		}
	}
	for _, part := range listPart.FindAllStringSubmatch(string(help), -1) {
		heading, commands := part[1], part[2]
		if otherParts.Has(heading) {
			continue
		}
		for line := range strings.Lines(commands) {
			if err := addCommand(ctx, found, program, slices.Concat(words, strings.Fields(line)[:1])); err != nil {
				return err
			}
		}
	}
	return nil
}
