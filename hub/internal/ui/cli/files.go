package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
)

// files are the flags of a command that reads manifests.
type files struct {
	paths    []string
	validate bool
}

func withFiles(command *cobra.Command) *files {
	f := &files{}
	command.Flags().StringArrayVarP(&f.paths, "filename", "f", nil, "A `file`, a folder, a Kustomize folder, or - for stdin; may be repeated")
	command.Flags().BoolVar(&f.validate, "validate", true,
		"Refuse a misspelled kind, and a field of a built-in kind that this program does not know")
	return f
}

func (f *files) read(a *App) ([]document.Document, error) {
	if len(f.paths) == 0 {
		return nil, errors.New("give -f with a file, a folder, or - for stdin")
	}
	return input.Read(f.paths, a.In)
}
