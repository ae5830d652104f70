package fleet_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

func TestAClusterThatLosesTheLabelOfItsPlacementAndOfAnOverrideJustLeaves(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	attempt := w.Rollout.Status.Attempt
	w.edit("b", func(c *fleet.Cluster) { c.Inputs, c.Leaving = "/unlabelled", true })
	w.Expect(w.settle()).To(BeEmpty(), "the decisions still list it")
	w.Expect(w.place("a")).To(BeEmpty())
	w.after(grace)
	w.Expect(w.withWorks()).To(ConsistOf("a"))
	w.Expect(w.Rollout.Status.Attempt).To(Equal(attempt))
}
