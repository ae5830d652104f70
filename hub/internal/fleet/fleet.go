// Package fleet decides what each cluster of a rollout is sent next, and sums up the fleet. It holds no client: Plan
// takes the facts and the time.
package fleet

import (
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/cpuset"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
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
	// RemovalGrace is how long a cluster that left keeps its work.
	RemovalGrace time.Duration
}

// Stage is one entry of spec.placementRefs.
type Stage struct {
	Name string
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
	// Unusable says why its work can be neither read nor replaced, such as that it is being deleted.
	Unusable string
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
	Completed bool
	Workloads []v1alpha1.WorkloadReference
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
	// Soak is how long they watch their pods after success.
	Soak time.Duration
	// Prune drops the objects that only earlier revisions had.
	Prune bool
	// Remove deletes the work.
	Remove bool
}

// Decision is what to do next.
type Decision struct {
	// Orders has an entry for each work that exists or should. Failures must be stored before any cluster starts.
	Orders []Order
	Status v1alpha1.FleetRolloutStatus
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
	// heldRemoval says why leavers keep their works past the grace period.
	heldRemoval string
	// finished holds the dispatches that the stored status lists.
	finished     cpuset.CPUSet
	lastDispatch int
}

// Plan works out the next step for a whole fleet.
func Plan(facts Facts, now time.Time) Decision {
	p := &planner{Facts: facts, now: now.UTC(), invalid: facts.InvalidSpec}
	p.Status = *facts.Rollout.Status.DeepCopy()
	p.notePause()
	p.enrol()
	for _, m := range p.members {
		p.weigh(m)
	}
	p.planWaves()
	p.recordFinished()
	p.start()
	complete := p.complete()
	if complete {
		p.Status.Completed = p.Status.RevisionAttempt.DeepCopy()
	}
	p.planRemovals()
	p.order()
	p.summarize(complete)
	return p.Decision
}

// reached reports whether a time has come, and otherwise asks to be woken then.
func (p *planner) reached(t time.Time) bool {
	p.recheckAfter(t.Sub(p.now))
	return !p.now.Before(t)
}

func (p *planner) recheckAfter(d time.Duration) {
	if d > 0 && (p.RecheckAfter == 0 || d < p.RecheckAfter) {
		p.RecheckAfter = d
	}
}
