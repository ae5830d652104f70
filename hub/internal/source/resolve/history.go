package resolve

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
	"github.com/fleetwave/fleetwave/hub/internal/source/store"
)

// History is a rollout, with what is stored of it. None of it is changed.
type History struct {
	Rollout *v1alpha1.FleetRollout
	// Revisions are by name.
	Revisions map[string]*v1alpha1.FleetRevision
	Bundles   store.Bundles
}

// Match returns the stored bundle that was made from a config and the spec with a hash, or nil.
func (h History) Match(config *Config, specHash string) *bundle.Bundle {
	return h.find(func(b *bundle.Bundle) bool { return config.Made(b, specHash) })
}

// find returns the first in the order of preference, or nil.
func (h History) find(fits func(*bundle.Bundle) bool) *bundle.Bundle {
	for _, name := range h.preferred() {
		if b := h.Bundles[name]; b != nil && fits(b) {
			return b
		}
	}
	return nil
}

// preferred names the revisions: the one that the fleet last completed, and then from the newest to the oldest.
func (h History) preferred() []string {
	number := func(name string) int64 {
		completed := h.Rollout.Status.Completed
		switch stored := h.Revisions[name]; {
		case completed != nil && completed.RevisionName == name:
			return math.MaxInt64
		case stored == nil:
			return 0
		default:
			return stored.Spec.Revision
		}
	}
	names := sets.List(sets.KeySet(h.Revisions).Union(sets.KeySet(h.Bundles)))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(number(b), number(a)) })
	return names
}
