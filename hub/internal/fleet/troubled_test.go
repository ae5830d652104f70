package fleet_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// trouble is what a troubled storm tells the hub of, for a few seconds.
type trouble struct {
	from, until time.Time
	show        func(*fleet.Facts)
}

// newTroubledStorm adds mistakes in the spec, missing agents and the like, of which the referee knows nothing. So it
// shows only that the hub comes to rest, and what it decides.
func newTroubledStorm(t *testing.T, seed uint64) *storm {
	s := newStorm(t, seed, plantedBug{})
	s.unjudged = true
	r := rand.New(rand.NewPCG(seed, 9))
	for i := range s.Stages {
		s.Stages[i].AllowEmpty = r.IntN(3) == 0
	}
	var troubles []trouble
	for range 1 + r.IntN(4) {
		from := s.now.Add(time.Duration(1+r.IntN(stormTicks)) * time.Second)
		until := from.Add(time.Duration(1+r.IntN(8)) * time.Second)
		troubles = append(troubles, trouble{from, until, randomTrouble(r, oneOf(r, s.sites...))})
	}
	s.bug.misreads = func(facts *fleet.Facts) {
		facts.InvalidSpec = ""
		facts.Leads = nil
		facts.Rollout.Spec.Paused = false
		for i := range facts.Stages {
			facts.Stages[i].Invalid = ""
		}
		for _, trouble := range troubles {
			if !s.now.Before(trouble.from) && s.now.Before(trouble.until) {
				trouble.show(facts)
			}
		}
	}
	return s
}

func randomTrouble(r *rand.Rand, site *site) func(*fleet.Facts) {
	inCluster := func(change func(*fleet.Cluster)) func(*fleet.Facts) {
		return func(facts *fleet.Facts) {
			c := facts.Clusters[site.name]
			change(&c)
			facts.Clusters[site.name] = c
		}
	}
	return oneOf(r,
		func(facts *fleet.Facts) { facts.InvalidSpec = "spec.overrides[0]: no such object" },
		func(facts *fleet.Facts) { facts.Rollout.Spec.Paused = true },
		func(facts *fleet.Facts) { facts.Stages[site.stage].Invalid = "its Placement does not exist" },
		func(facts *fleet.Facts) { clear(facts.Stages[site.stage].Decisions) },
		func(facts *fleet.Facts) {
			facts.Leads = []fleet.Lead{{Cluster: site.name, Attempt: v1alpha1.Attempt{Number: 9, ID: "ahead"}}}
		},
		inCluster(func(c *fleet.Cluster) { c.NoAgent = "it has no agent" }),
		inCluster(func(c *fleet.Cluster) { c.Hazard = "a Service would lose its pods" }),
		inCluster(func(c *fleet.Cluster) { c.Unrenderable = "it has no region" }),
		inCluster(func(c *fleet.Cluster) { c.Uninstallable = "it has no region" }),
		inCluster(func(c *fleet.Cluster) {
			*c = fleet.Cluster{Reachable: c.Reachable, Unusable: "its work is going", Deleting: true}
		}),
	)
}
