package phase

import (
	"fmt"
	"strings"
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	// recreationPoll stands in for a watch on the workload's dependents.
	recreationPoll = 250 * time.Millisecond
	// cacheDelay lets a controller see that the pods are free before it sees the successor, or it would start others in their place.
	cacheDelay = time.Second
)

// Recreate replaces a workload's object where a manifest has other immutable fields. The object gets the shape of the revision
// that the pods are on their way to, before any of them needs it.
type Recreate struct {
	Status   *v1alpha1.BatchReleaseStatus
	Spec     *v1alpha1.BatchReleaseSpec
	Standing attempt.Standing
	Workload *workload.Facts
	Deadline *timer.Deadline
	Clock    *timer.Clock
}

// Refusal fails a release that may not give its workload the desired shape, and reports whether it does. The way back needs no
// consent, be it to the stable revision or to the fleet's baseline.
func (p Recreate) Refusal() (Outcome, bool) {
	f := p.Workload
	madeWay := p.Status.DeletedShape != "" && p.Status.DeletedShape == f.Recreation.Shape
	switch {
	case !f.Recreation.ToDesired.Needed(), f.Recreation.Returns, p.Standing.Rollback && p.Spec.Fleet != nil:
		return Outcome{}, false
	case f.Recreation.Obstacle != "":
		return failure(v1alpha1.ReasonInvalidSpec, "spec.workload: "+f.Recreation.Obstacle), true
	case p.Spec.OnImmutableChange == v1alpha1.ImmutableChangeRecreate, madeWay:
		return Outcome{}, false
	default:
		const format = "Kubernetes does not let %s of %s change; to have it re-created around its pods, set onImmutableChange: Recreate " +
			"in its release, and retry"
		fields := strings.Join(f.Recreation.ToDesired.Fields, ", ")
		return failure(v1alpha1.ReasonImmutableField, fmt.Sprintf(format, fields, p.Spec.WorkloadRef)), true
	}
}

// Before puts a re-creation in the place of an action that needs the workload in another shape.
func (p Recreate) Before(next Outcome) Outcome {
	f := p.Workload
	if !f.Recreation.Pinned {
		p.Status.Recreation = nil
	}
	back := p.goesBack(next.Wanted)
	reshaping := f.Recreation.ToDesired
	if back {
		reshaping = f.Recreation.ToStable
	}
	verb := next.Wanted.Verb
	if verb == workload.VerbNone || next.Failure != nil || !reshaping.Needed() || reshaping.Last && verb != workload.VerbHandBack {
		return next
	}
	next.Wanted = workload.Action{}
	if !back && p.Standing.Failed {
		return next
	}
	if refusal, refused := p.Refusal(); refused && !back {
		return next.Then(refusal)
	}
	p.Status.Recreation = &v1alpha1.Recreation{WorkloadUID: f.UID, Fields: reshaping.Fields, Successor: reshaping.Successor}
	next.Wanted.Verb = workload.VerbRecreate
	return next
}

func (p Recreate) goesBack(action workload.Action) bool {
	switch action.Verb {
	case workload.VerbHandBack:
		return true
	case workload.VerbApply:
		return false
	case workload.VerbMove:
		return action.Move.Back
	default:
		return p.Standing.Reverts || p.Standing.Deleting || p.Standing.Committed || !p.Workload.ChangesPods
	}
}

// Step sees a re-creation through once the old object is being deleted, whatever else is asked of the release by then.
func (p Recreate) Step() Outcome {
	f, record := p.Workload, p.Status.Recreation
	if stage := f.Recreation.Stage; stage == workload.Recreated || stage == workload.Moot {
		return p.end()
	}
	if record.StartTime == nil {
		record.StartTime = p.Clock.Stamp()
	}
	record.Successor = f.Recreation.Successor
	p.Clock.WakeAfter(recreationPoll)

	var out Outcome
	if f.Recreation.Stage != workload.Vacated {
		record.VacatedTime = nil
	} else if record.VacatedTime == nil {
		record.VacatedTime = p.Clock.Stamp()
	}
	if record.VacatedTime == nil || p.Clock.Reached(record.VacatedTime.Add(cacheDelay)) {
		out.Wanted.Verb = workload.VerbRecreate
	}
	message := fmt.Sprintf("re-creating %s for its %s, while its pods run on: %s",
		p.Spec.WorkloadRef, strings.Join(record.Fields, ", "), awaitedIn[f.Recreation.Stage])
	if p.Clock.Reached(record.StartTime.Add(p.Deadline.Limit)) {
		return out.Then(stalled(v1alpha1.ReasonProgressDeadlineExceeded, noProgress(p.Deadline, message)).withRefusal())
	}
	return out.Then(progressing(message))
}

var awaitedIn = map[workload.RecreationStage]string{
	workload.Vacating: "waiting for the old object to let go of them, and for its other finalizers",
	workload.Vacated:  "creating the new object",
	workload.Adopting: "waiting for the new object to adopt them",
}

// end keeps all that the release has proved, since the pods are the same.
func (p Recreate) end() Outcome {
	p.Status.Recreation = nil
	if p.Workload.Recreation.Stage == workload.Recreated {
		p.Status.WorkloadUID = p.Workload.UID
	}
	if p.Deadline.Running() {
		p.Deadline.Progressed()
	}
	return Outcome{Advanced: true}
}

// ForgetDeletion lets a deletion by hand lapse once the workload has gone from one released manifest to another.
func ForgetDeletion(before, after *v1alpha1.BatchReleaseStatus) {
	if old, next := before.Stable, after.Stable; old != nil && next != nil && old.ManifestHash != "" && old.ManifestHash != next.ManifestHash {
		after.DeletedShape = ""
	}
}
