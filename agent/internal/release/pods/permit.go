package pods

import (
	"slices"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

// roles are in the order in which pods go.
var roles = []workload.Role{workload.Superseded, workload.Stable, workload.Updated}

// Permit is what the traffic lets a move do.
type Permit struct {
	// Keep is how many Ready pods of each revision must stay.
	Keep workload.Sizes
	// RemovesFirst is true where an old pod goes before its replacement comes, so that there is no room above the size.
	RemovesFirst bool
	// NoMoreUpdated is true while no updated pod may be added.
	NoMoreUpdated bool
}

// Within returns as much of a wanted action as is permitted. Growth that needed the room of a pod that stays waits too. A nil
// permit allows all.
func Within(wanted workload.Action, permit *Permit, f *workload.Facts) workload.Action {
	if permit == nil || wanted.Verb != workload.VerbMove {
		return wanted
	}
	to := Destination(wanted.Move, permit.RemovesFirst, f)
	for _, role := range roles {
		*to.Of(role) = max(*to.Of(role), *permit.Keep.Of(role))
	}
	ceiling := wanted.Move.Ceiling
	if permit.RemovesFirst {
		ceiling = f.Size
	}
	now := f.Sizes()
	for _, role := range slices.Backward(roles) {
		size := to.Of(role)
		*size -= max(0, min(*size-*now.Of(role), to.Sum()-ceiling))
	}
	if permit.NoMoreUpdated {
		to.Updated = min(to.Updated, now.Updated)
	}
	permitted := wanted
	permitted.Move.To = to
	return permitted
}

// Destination returns where a move leads. For a controller that swaps pods by itself, that includes the old pods which it will
// remove for the new.
func Destination(move workload.Move, removesFirst bool, f *workload.Facts) workload.Sizes {
	to := move.To
	if !removesFirst {
		return to
	}
	leaving := workload.Stable
	if move.Back || to.Stable > f.Pods.Stable.Size {
		leaving = workload.Updated
	}
	for _, role := range []workload.Role{workload.Superseded, leaving} {
		size := to.Of(role)
		*size -= min(*size, max(0, to.Sum()-f.Size))
	}
	return to
}
