// Package fleet decides what each cluster of a rollout is sent next, and sums up the fleet. It holds no client: Next
// and Plan take the facts and the time.
package fleet

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// Facts is a rollout and what the hub sees of its fleet.
type Facts struct {
	// Rollout's status must hold the current attempt.
	Rollout *v1alpha1.FleetRollout
	// Stages has an entry for each of spec.placementRefs.
	Stages []Stage
	// Clusters has each cluster that a stage selects or that has a work.
	Clusters map[string]Cluster
	// Revisions are those that exist, by name.
	Revisions map[string]Revision
	// InvalidSpec says what is wrong with the spec. The stored attempt then goes on only in the clusters that have begun it.
	InvalidSpec string
	// Wanted names the spec's revision, or is "" if that is what is wrong.
	Wanted string
	// Sent and Reported are the latest attempts on any work, and in any report.
	Sent, Reported v1alpha1.Attempt
	// Interrupted is true if a cluster has given up the current attempt because it was then sent an older one.
	Interrupted bool
	// Approvals are the rollout's, for any attempt.
	Approvals []v1alpha1.RolloutApproval
	// Replies are those to the calls of earlier decisions, by ID.
	Replies map[string]gate.Reply
	// RemovalGrace is how long a cluster that left keeps its work.
	RemovalGrace time.Duration
}

// Stage is one entry of spec.placementRefs.
type Stage struct {
	Name       string
	After      []string
	AllowEmpty bool
	Approval   v1alpha1.ApprovalPolicy
	Gates      *v1alpha1.FleetGates
	// Strategy has no type if it is what makes the spec invalid.
	Strategy         wave.Strategy
	ClustersPerGroup intstr.IntOrString
	Decisions        wave.Decisions
	// Invalid says what is wrong with the Placement. Uncertain says why its decisions cannot be trusted yet.
	Invalid, Uncertain string
}

// Cluster is one managed cluster.
type Cluster struct {
	Reachable bool
	// Selected is true if some stage's decisions list it. Only then are its inputs known.
	Selected bool
	// Inputs are what the attempt's revision would take from it now, unless Unrenderable says why that cannot be done.
	Inputs, Unrenderable string
	// InstallInputs are the same for the last completed revision.
	InstallInputs, Uninstallable string
	// SpecInputs are those for the spec's revision, if it can be rendered.
	SpecInputs *string
	// NoAgent says why it cannot carry out a release, or is "".
	NoAgent string
	// Hazard says why going from what it runs to the attempt's revision would take a Service's pods away, or is "".
	Hazard string
	// Unusable says why its work can be neither read nor replaced, such as that it is being deleted.
	Unusable string
	// Deleting is true if that is the reason.
	Deleting bool
	// Record is nil if it has no usable work. The fields below are then unset.
	Record  *Record
	Verdict proof.Verdict
	// Applied is true if the work agent has seen the work as it is.
	Applied bool
	// Reported lists the workloads for which its agent has a BatchRelease.
	Reported []v1alpha1.WorkloadReference
}

// Revision is what planning needs of a FleetRevision.
type Revision struct {
	Number int64
	// CompletedAttempt is the number of the last attempt in which the fleet completed it, or 0.
	CompletedAttempt int64
	Workloads        []v1alpha1.WorkloadReference
	// Deleting is true if only its finalizer keeps it.
	Deleting bool
}

// Order is the wanted state of one cluster's work.
type Order struct {
	Cluster string
	Record  Record
	// Start is true if the cluster is sent an attempt that it has not had.
	Start bool
	// Changed is true if the record must be stored, even if what the cluster is sent stays the same.
	Changed bool
	// Refresh is false for a work of a finished earlier attempt, of which only the deleteOption may change.
	Refresh bool
	// Paused holds the cluster's releases.
	Paused bool
	// Expedited drops their timers.
	Expedited bool
	// Soak is how long they watch their pods after success.
	Soak time.Duration
	// Prune drops the objects that only earlier revisions had.
	Prune bool
	// Remove deletes the work.
	Remove bool
}

// Decision is what to do next.
type Decision struct {
	// Completion is set if the fleet completes now, and must be stored before any order. Those move the baselines, which
	// an abort that gets in first still needs.
	Completion *v1alpha1.FleetRolloutStatus
	// Orders has an entry for each work that exists or should. Failures must be stored before any cluster starts.
	Orders []Order
	Status v1alpha1.FleetRolloutStatus
	// Calls are the gates' calls that should be under way.
	Calls []gate.Call
	// Once all else is stored, Spent are annotations to remove, Obsolete are revisions to delete, and Unused are those
	// whose deletion may go on.
	Spent, Obsolete, Unused []string
	// RecheckAfter is when a timer runs out, or 0 if none runs.
	RecheckAfter time.Duration
}

type planner struct {
	Decision
	Facts
	now time.Time
	// members is sorted by name.
	members []*member
	byName  map[string]*member
	waves   []wave.Result
	// invalid and uncertain hold the first such problem of any stage. Either stops every start and every removal: a
	// cluster belongs to the first stage that selects it, so a doubt about one stage is a doubt about all.
	invalid, uncertain string
	// holds has an entry for each stage. stranded names one that others wait for, and that can no longer succeed.
	holds    []hold
	stranded string
	// removalHeld is true if leavers keep their works past the grace period.
	removalHeld bool
	remarks     []string
	// finished holds the dispatches that the stored status lists.
	finished     dispatchset.Set
	lastDispatch int
}

// Plan works out the next step for a whole fleet.
func Plan(facts Facts, now time.Time) Decision {
	p := &planner{Facts: facts, now: now.UTC()}
	p.Status = *facts.Rollout.Status.DeepCopy()
	p.Status.ObservedGeneration, p.Status.SuggestedActions = facts.Rollout.Generation, nil
	if facts.restored() {
		p.sayRestored()
		return p.Decision
	}
	if !withdraws(p.Status) {
		p.InvalidSpec = cmp.Or(p.InvalidSpec, p.unrenderable())
	}
	p.invalid = p.InvalidSpec
	p.takeActions()
	p.notePause()
	p.adjustStages()
	p.enrol()
	for _, m := range p.members {
		p.weigh(m)
	}
	p.planWaves()
	p.recordFinished()
	p.holdStages()
	p.start()
	p.stopWithdrawn()
	complete := p.noteOutcome()
	p.planRemovals()
	p.order()
	p.trimHistory()
	p.summarize(complete)
	p.noteCompletion()
	stored := &facts.Rollout.Status
	wasPaused := facts.Rollout.Spec.Paused || stored.Actions.Paused
	if p.Status.Outcome != stored.Outcome || p.Status.Actions.Aborted != stored.Actions.Aborted || p.paused() != wasPaused {
		// Another attempt may be due.
		p.RecheckAfter = time.Millisecond
	}
	return p.Decision
}

// reached reports whether a time has come, and otherwise asks to be woken then.
func (p *planner) reached(t time.Time) bool {
	p.Recheck(t.Sub(p.now))
	return !p.now.Before(t)
}

// Recheck asks to be woken after a time, if it is positive, at the latest.
func (d *Decision) Recheck(after time.Duration) {
	if after > 0 && (d.RecheckAfter == 0 || after < d.RecheckAfter) {
		d.RecheckAfter = after
	}
}
