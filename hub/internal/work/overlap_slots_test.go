package work_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestOnlyAnHeirThatChangesNothingStartsWithNoSlot(t *testing.T) {
	config, web := fixture.Rollout(flags("a1")), fixture.Releasing(fixture.Deployment("v1"))
	withJob := fixture.Rollout(flags("a1"), jobAt("migrate", ""))
	for name, c := range map[string]struct {
		first, second  *v1alpha1.FleetRollout
		shares, starts bool
	}{
		"the same config, shared": {first: config, second: config, shares: true, starts: true},
		"and an object more":      {first: config, second: fixture.Rollout(flags("a1"), service("8080")), shares: true},
		"other config":            {first: config, second: fixture.Rollout(flags("b1"))},
		"the same release":        {first: web, second: web, starts: true},
		"another release":         {first: web, second: fixture.Releasing(fixture.Deployment("v2"))},
		"the same Job":            {first: withJob, second: withJob, starts: true},
		"a new Job":               {first: config, second: withJob},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t, "a")
			blue := e.add("blue", c.first.DeepCopy())
			e.rest()
			green := e.add("green", c.second.DeepCopy())
			green.slots = func(budget.Claim) budget.Grant { return budget.Grant{} }
			blue.deleting = !c.shares
			e.rest()
			started := len(green.works) > 0
			e.Expect(started).To(Equal(c.starts), green.message())
		})
	}
}
