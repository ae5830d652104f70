package cli

import (
	"path"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/preview"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
)

func appliedLines(p *preview.Plan) []screen.Line {
	lines := make([]screen.Line, len(p.Applied))
	for i, a := range p.Applied {
		lines[i] = screen.Text(screen.Plain, "  %s %s keeps %s", a.Kind, path.Join(a.Namespace, a.Name), a.Keeps)
	}
	if p.Unseen != nil {
		lines = append(lines, plain("  Where other means have installed one of these, the fields that its manifest lacks stay too."))
	}
	return lines
}
