package owner

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// The bounds that keep the status small in any fleet.
const (
	maxOverlaps = 20
	maxObjects  = 5
	maxClusters = 3
)

var byUrgency = []v1alpha1.OverlapState{
	v1alpha1.OverlapWaiting, v1alpha1.OverlapContested, v1alpha1.OverlapDiffers, v1alpha1.OverlapHandingOver, v1alpha1.OverlapShared,
}

// Summary sums up the overlaps of a fleet.
type Summary map[relation]*extent

type relation struct {
	rollout v1alpha1.RolloutReference
	state   v1alpha1.OverlapState
}

type extent struct{ objects, clusters sets.Set[string] }

// Add takes those of one cluster.
func (s Summary) Add(cluster string, overlaps []Overlap) {
	for _, o := range overlaps {
		r := relation{rollout: o.Rollout, state: o.State}
		if s[r] == nil {
			s[r] = &extent{objects: sets.New[string](), clusters: sets.New[string]()}
		}
		s[r].objects.Insert(o.Object)
		s[r].clusters.Insert(cluster)
	}
}

// Rollouts returns every one that it names.
func (s Summary) Rollouts() sets.Set[v1alpha1.RolloutReference] {
	rollouts := sets.New[v1alpha1.RolloutReference]()
	for r := range s {
		rollouts.Insert(r.rollout)
	}
	return rollouts
}

// List returns them for a status, with those that need a person first.
func (s Summary) List() (overlaps []v1alpha1.Overlap) {
	relations := slices.SortedFunc(maps.Keys(s), func(a, b relation) int {
		return cmp.Or(cmp.Compare(slices.Index(byUrgency, a.state), slices.Index(byUrgency, b.state)),
			cmp.Compare(a.rollout.Namespace, b.rollout.Namespace), cmp.Compare(a.rollout.Name, b.rollout.Name))
	})
	for _, r := range relations[:min(len(relations), maxOverlaps)] {
		objects, clusters := sets.List(s[r].objects), sets.List(s[r].clusters)
		overlaps = append(overlaps, v1alpha1.Overlap{
			Rollout: r.rollout, State: r.state,
			ObjectCount: int32(len(objects)), Objects: objects[:min(len(objects), maxObjects)],
			ClusterCount: int32(len(clusters)), Clusters: clusters[:min(len(clusters), maxClusters)],
		})
	}
	return overlaps
}
