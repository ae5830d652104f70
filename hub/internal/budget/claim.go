// Package budget shares out the slots of RolloutPolicies among all the rollouts of a hub. It holds no client and reads no clock.
package budget

import (
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Claim is what one rollout has in flight, and what it would start now.
type Claim struct {
	Held   []Held
	Wanted []Want
	// Exempt is true if the glass is broken. It then gets all that it wants, which still counts against the others.
	Exempt bool
}

// Held is a cluster in flight that takes a slot.
type Held struct {
	Cluster string
	// AttemptID is that of what it was sent.
	AttemptID string
	State     v1alpha1.SlotState
}

// Want is some clusters that nothing else holds, in the order in which the rollout would take them.
type Want struct {
	Clusters []string
	// Max is how many of them its strategy lets start.
	Max int
}

// Grant is the answer to a Claim.
type Grant struct {
	// Clusters may start. Their slots are kept for as long as the rollout wants or holds them.
	Clusters []string
	// Refusals has the clusters of each Want that got fewer than its Max, and found no slot.
	Refusals map[string]*Refusal
	// WaitingSince is the rollout's place in the queue. It is zero if there is no refusal.
	WaitingSince time.Time
}

// Refusal is why a cluster has no slot.
type Refusal struct {
	Policy, Cause string
}
