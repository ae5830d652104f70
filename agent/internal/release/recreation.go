package release

import (
	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/release/phase"
)

func recreation(d draft) phase.Recreate {
	return phase.Recreate{
		Status: d.status, Spec: &d.release.Spec, Standing: attempt.Of(d.release, d.status, d.facts.Uninstalling), Workload: &d.facts.Facts,
		Deadline: d.deadline, Clock: d.clock,
	}
}

// recreating leaves the traffic and the gates as they are, since the pods cannot be counted until they have a workload again.
func (d draft) recreating() Decision {
	outcome := recreation(d).Step()
	d.report(outcome.Report)
	next := d.decision(WorkloadNormalState)
	next.Action = outcome.Wanted
	next.Advanced = outcome.Advanced
	// The next step says whether a release that is being deleted has anything left to undo.
	next.Unfinished = true
	return next
}
