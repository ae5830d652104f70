package work

import (
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

// Fault is why one cluster's work cannot be rendered. It stops no write to another cluster.
type Fault struct {
	Cluster string
	Err     error
	// atStart is true if the cluster was to be sent an attempt that it has not had.
	atStart bool
}

func (f Fault) Error() string { return f.Cluster + ": " + f.Err.Error() }

// InvalidSpec reports whether only the FleetRollout's author can mend it, as when the work would be too large. The error
// then names the field.
func (f Fault) InvalidSpec() bool {
	_, namesField := errors.AsType[*field.Error](f.Err)
	return namesField
}

// maxHoldRounds is how often the slots of a release pass on to other clusters in one pass. Each time takes a plan, and a
// mistake in the spec may be a fault of the whole fleet.
const maxHoldRounds = 8

// faults turns those of one pass into facts.
type faults struct {
	layout *layout
	// facts are the planner's own.
	facts     *fleet.Facts
	byCluster map[string]Fault
	// refused lasts from pass to pass. Once a cluster's slot has gone to another, no order would show its fault again.
	refused map[string]refusal
	rounds  int
}

// refusal is why a cluster could not be started. It stands for as long as its refusalsKey and its circumstances do.
type refusal struct {
	err error
	circumstances
}

type refusalsKey struct {
	spec      rolloutKey
	attempt   v1alpha1.Attempt
	revisions int
}

type circumstances struct {
	work                  types.UID
	generation            int64
	spec                  string
	inputs, installInputs string
	selected, reachable   bool
}

// newFaults begins with the refusals that still stand.
func (v *View) newFaults(facts *fleet.Facts) *faults {
	key := refusalsKey{spec: v.revisions.spec, attempt: facts.Rollout.Status.Attempt, revisions: len(v.revisions.stored)}
	f := &faults{layout: &v.layout, facts: facts, byCluster: map[string]Fault{}}
	f.refused = remember(v.memo, key, func() map[string]refusal { return map[string]refusal{} })
	for cluster, refusal := range f.refused {
		if refusal.circumstances == f.circumstancesOf(cluster) {
			f.add(Fault{Cluster: cluster, Err: refusal.err, atStart: true})
		} else {
			delete(f.refused, cluster)
		}
	}
	return f
}

func (f *faults) circumstancesOf(cluster string) circumstances {
	c := f.facts.Clusters[cluster]
	now := circumstances{inputs: c.Inputs, installInputs: c.InstallInputs, selected: c.Selected, reachable: c.Reachable}
	if work := f.layout.works[cluster]; work != nil {
		now.work = work.UID
		now.generation, now.spec = work.Generation, work.state.Spec
	}
	return now
}

// add holds a cluster that cannot be started, and reports whether that is new.
func (f *faults) add(fault Fault) bool {
	if len(f.byCluster) == 0 {
		// The map is the caller's.
		f.facts.Clusters = maps.Clone(f.facts.Clusters)
	}
	if f.byCluster[fault.Cluster].atStart {
		return false
	}
	f.byCluster[fault.Cluster] = fault
	if fault.atStart {
		f.refused[fault.Cluster] = refusal{err: fault.Err, circumstances: f.circumstancesOf(fault.Cluster)}
		c := f.facts.Clusters[fault.Cluster]
		c.Fault = fault.Err.Error()
		f.facts.Clusters[fault.Cluster] = c
	}
	return fault.atStart
}

// note takes the faults of a plan with some status, and reports whether there are new facts to plan with.
func (f *faults) note(found []Fault, status *v1alpha1.FleetRolloutStatus) (changed bool) {
	forward := status.RollbackCause == "" && !status.Actions.Aborted
	for _, fault := range found {
		newlyHeld := f.add(fault)
		changed = changed || newlyHeld
		if c := f.facts.Clusters[fault.Cluster]; !fault.atStart && forward && c.Verdict.Outcome == proof.Healthy {
			// What it proves is not what was asked for, which may be a gate more. A rollback does not wait for that.
			c.Verdict = pending(fault.Err.Error())
			f.facts.Clusters[fault.Cluster] = c
			changed = true
		}
	}
	if changed && forward {
		f.rounds++
		if f.gaveUp() && f.facts.InvalidSpec == "" {
			f.facts.InvalidSpec = found[0].Error()
		}
	}
	return changed
}

// gaveUp reports whether the pass has left it to the next to find clusters that can start.
func (f *faults) gaveUp() bool { return f.rounds >= maxHoldRounds }

// under lists the faults by cluster, but for those of starts that a status no longer waits for.
func (f *faults) under(status *v1alpha1.FleetRolloutStatus) (listed []Fault) {
	for _, cluster := range slices.Sorted(maps.Keys(f.byCluster)) {
		fault := f.byCluster[cluster]
		moot := status.Outcome == v1alpha1.OutcomeHalted || slices.Contains(status.Actions.SkippedClusters, cluster)
		if !fault.atStart || !moot {
			listed = append(listed, fault)
		}
	}
	return listed
}
