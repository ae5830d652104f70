package owner

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Footprint is the objects that a rollout may have in any cluster. Most rollouts meet no other, and then nothing else of
// this package concerns them. A patch changes no object's name, and each rendering of a chart counts, so it takes no cluster to know that.
type Footprint struct {
	// Wants has the IDs of what the rollout would send now.
	Wants sets.Set[string]
	// uses has those of all its revisions, and touches those among them that it could change or delete.
	uses, touches sets.Set[string]
}

// FootprintOf takes the claims of the spec and the attempt, those of the other revisions, and the rollout's delete option.
func FootprintOf(current, earlier []render.Claims, option *workv1.DeleteOption) Footprint {
	f := Footprint{Wants: sets.New[string](), uses: sets.New[string](), touches: sets.New[string]()}
	deletesData := option != nil && option.PropagationPolicy == workv1.DeletePropagationPolicyTypeForeground
	for i, claims := range slices.Concat(current, earlier) {
		for id, claim := range claims {
			f.uses.Insert(id)
			if !claim.Neutral || deletesData {
				f.touches.Insert(id)
			}
			if i < len(current) && !claim.Timed {
				f.Wants.Insert(id)
			}
		}
	}
	return f
}

// Meets reports whether the rollout could change or delete an object that another uses.
func (f Footprint) Meets(other Footprint) bool {
	for id := range f.touches {
		if other.uses.Has(id) {
			return true
		}
	}
	return false
}
