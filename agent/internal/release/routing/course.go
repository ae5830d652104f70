package routing

import (
	"slices"

	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/release/gates"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Course is which way a release takes its pods, and whether that has a use for a split.
type Course struct {
	// GoesBack is true while it takes them to the stable revision, or has none of another.
	GoesBack bool
	// RemovesFirst is true where an old pod goes before its replacement's share can rise.
	RemovesFirst bool
	// Overlaps is false where there is never a Ready pod of each revision to choose between.
	Overlaps bool
	// CanSplit is true if it has a use for a split, and does not forgo it.
	CanSplit bool
	// Forgoes is true if it has a use for one, but leaves its routes whole because they are unfit, and it loses nothing by that. The
	// Service then gives each revision its share of the pods.
	Forgoes bool
}

// CourseOf returns that of a release with a strategy. With unfit, a split would break its routes.
func CourseOf(spec *v1alpha1.Release, name v1alpha1.RolloutStrategy, standing attempt.Standing, f *workload.Facts, unfit bool) Course {
	c := Course{GoesBack: standing.Reverts || standing.Deleting || !f.ChangesPods && !standing.Failed}
	pace := f.Desired.Pace
	if c.GoesBack {
		pace = f.Stable.Pace
	}
	c.RemovesFirst = pace.Strategy != v1alpha1.IncreaseFirst || pace.Swaps
	c.Overlaps = (f.Size > 1 || f.Size == 1 && !c.RemovesFirst) && !f.Recreation.Indistinct
	if spec.Traffic != nil && strategy.Holds(name) && c.Overlaps {
		// A rollback is never refused: a hub that does not mark one sends a plan that does not rely on the split.
		c.Forgoes = unfit && (standing.Rollback || standing.Promoted || !reliesOnSplit(spec))
		c.CanSplit = !c.Forgoes
	}
	return c
}

// reliesOnSplit reports whether the plan sets shares, or stops anywhere for something that may use them or a tag.
func reliesOnSplit(spec *v1alpha1.Release) bool {
	plan := spec.RolloutPlan
	if spec.Traffic.RolloutDuration != nil || plan.BatchPartition != nil || gates.AnyIn(plan) {
		return true
	}
	return slices.ContainsFunc(plan.RolloutBatches, func(b v1alpha1.RolloutBatch) bool { return b.TrafficPercent != nil || b.Pause != nil })
}
