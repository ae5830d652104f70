package phase

import (
	"fmt"
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/release/gates"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// discoveryInterval is how often a release asks whether the CRD of its kind has arrived.
const discoveryInterval = 2 * time.Second

// Unreadable is for a workload that could not be read.
func Unreadable(why string) Outcome {
	return reconciling(v1alpha1.ReasonWorkloadUnknown, "cannot read the workload: "+why)
}

// Locate is for a workload that does not exist.
type Locate struct {
	Status   *v1alpha1.BatchReleaseStatus
	Standing attempt.Standing
	Workload *workload.Facts
	Ref      v1alpha1.WorkloadReference
	// Standalone is true with no hub, and Unserved if the cluster has no such kind.
	Standalone, Unserved bool
	Gates                gates.Gates
	Deadline             *timer.Deadline
	Clock                *timer.Clock
}

// Step waits for the workload, or has it made.
func (p Locate) Step() Outcome {
	missing := p.Ref.String() + " does not exist"
	if p.Unserved {
		missing = fmt.Sprintf("this cluster does not serve %s in %s", p.Ref.Kind, p.Ref.APIVersion)
		p.Clock.WakeAfter(discoveryInterval)
	}
	out := Outcome{Wanted: workload.Action{Verb: p.remedy()}}
	return out.Then(p.wait(missing))
}

// remedy leaves it to OCM to create a fleet's workload: an agent that did so could bring back what the hub is deleting.
func (p Locate) remedy() workload.Verb {
	hasManifest := p.Status.Stable != nil || p.Workload.Invalid == "" && !p.Standing.Failed
	switch {
	case p.Unserved:
		return workload.VerbNone
	case p.Workload.Leftovers:
		return workload.VerbDiscard
	case p.Standalone && hasManifest:
		return workload.VerbCreate
	default:
		return workload.VerbNone
	}
}

func (p Locate) wait(missing string) Outcome {
	status := p.Status
	switch aborted, aborts := Abort(p.Standing, false); {
	case status.Failure != nil:
		status.RollingState = v1alpha1.RolloutFailed
		return stalled(status.Failure.Reason, status.Failure.Message)
	case status.RollingState != v1alpha1.LocatingTargetApp:
		var ended Outcome
		if p.Standing.UnderWay {
			ended = EndNotices(status, p.Gates)
		}
		return ended.Then(Start{Status: status, Deadline: p.Deadline, Ref: p.Ref}.again())
	case aborts:
		return aborted
	case p.Workload.Invalid != "":
		return failure(v1alpha1.ReasonInvalidSpec, p.Workload.Invalid)
	case !p.Standalone && status.WorkloadUID == "" && p.Deadline.Overdue():
		return failure(v1alpha1.ReasonWorkloadNotFound, fmt.Sprintf("%s after %s", missing, p.Deadline.Limit))
	default:
		return reconciling(v1alpha1.ReasonWorkloadNotFound, missing+"; waiting for it to be created")
	}
}
