package work

import (
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// Observed is what the hub holds for one rollout. None of it is changed.
type Observed struct {
	Rollout *v1alpha1.FleetRollout
	// Revisions are by name. The caller keeps the map up to date with what it stores during the pass.
	Revisions map[string]*v1alpha1.FleetRevision
	// Supply is nil for a rollout that has never had references.
	Supply   *Supply
	Clusters map[string]*clusterv1.ManagedCluster
	// Works and Reports are those with the rollout's labels.
	Works   []workv1.ManifestWork
	Reports []v1alpha1.ClusterRolloutStatus
}

// View is one pass's reading of a rollout.
type View struct {
	// Agents is for the caller to set, if NeedsAgents says so.
	Agents *Agents
	// Neighbours is for the caller to set too.
	Neighbours []owner.Neighbour
	// UnknownHeir says which other rollout may want its objects, though that cannot tell yet. The caller sets it, and otherwise it is "".
	UnknownHeir string
	// Closures is for the caller of Teardown to set. It says why each cluster that is closed may not be changed now.
	Closures func(cluster string) *policy.Closure

	layout     layout
	revisions  revisions
	clusters   map[string]*clusterv1.ManagedCluster
	memo       *Memo
	discretion *discretion
	// unrendered is set by Facts.
	unrendered sets.Set[Rendering]
}

// Read begins a pass. The memo is the rollout's own, and forgets what the last pass had no use for.
func Read(observed Observed, memo *Memo) *View {
	v := &View{
		layout:    readLayout(observed, memo),
		revisions: readRevisions(observed, memo),
		clusters:  observed.Clusters,
		memo:      memo,
	}
	v.discretion = discretionFor(v.revisions.supply, memo)
	// The old versions of the works go now, before the pass needs memory to render.
	memo.sweep()
	return v
}

// Wanted returns the spec's revision, which must not be changed. It is nil if the spec cannot be read, or is not resolved.
func (v *View) Wanted() *v1alpha1.FleetRevision {
	if v.revisions.wanted.err != nil {
		return nil
	}
	return v.revisions.wanted.revision
}
