package work

import (
	"fmt"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// detours has those that the cluster has carried out. The work may be nil.
func (w *sent) detours() render.Detours {
	if w == nil {
		return nil
	}
	if w.parts != nil {
		return w.partsDetours()
	}
	return render.DetoursIn(w.ManifestWork)
}

// detoursKey stands for that where values are compared.
func (w *sent) detoursKey() string {
	if detours := w.detours(); len(detours) > 0 {
		return fmt.Sprint(detours)
	}
	return ""
}
