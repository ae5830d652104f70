package routing

import (
	"slices"

	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

// permit returns what the pods may do, once the shares have had their step.
func permit(r Routes, demand Demand) *pods.Permit {
	return &pods.Permit{Keep: needed(r, demand), RemovesFirst: r.Course.RemovesFirst, NoMoreUpdated: r.Failed() && !r.Course.GoesBack}
}

// needed returns how many Ready pods of each role must stay. All must until the shares have followed the pods and drained. The last
// of a revision that has traffic always must, whichever of the role's pods the controller picks.
func needed(r Routes, demand Demand) workload.Sizes {
	noRequests := !r.Facts.Routes && r.Course.GoesBack
	whole := !r.IsSplit() && r.drained() && !shouldSplit(r, demand)
	if noRequests || whole {
		return workload.Sizes{}
	}
	have := r.Workload.Pods
	ready := workload.Sizes{Stable: have.Stable.Ready, Updated: have.Updated.Ready, Superseded: have.Superseded.Ready}
	if !r.drained() || !r.AtCap(demand.Cap) && !r.Standing.Failed {
		return ready
	}
	var keep workload.Sizes
	for name, revision := range r.revisions() {
		hasTraffic := slices.ContainsFunc(r.Status.Groups, func(g traffic.Group) bool { return traffic.Share(g, name) > 0 })
		if revision.ready > 0 && hasTraffic {
			spare := revision.ready - 1
			*keep.Of(revision.role) = max(*keep.Of(revision.role), *ready.Of(revision.role)-spare)
		}
	}
	return keep
}
