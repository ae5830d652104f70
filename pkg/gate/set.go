package gate

import (
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Set is some gates of any kinds, in the order in which they are run.
type Set []Checker

func setOf[T any](list []T, newChecker func(T) Checker) Set {
	var gates Set
	for _, settings := range list {
		gates = append(gates, newChecker(settings))
	}
	return gates
}

// Sampled returns the gates that are sampled side by side, such as metrics.
func (s Set) Sampled() Set {
	return s.where(func(when moment) bool { return when == throughout })
}

// At returns the hooks of some types, and the other gates that take their turn with those.
func (s Set) At(moments ...v1alpha1.HookType) Set {
	return s.where(func(when moment) bool { return slices.Contains(moments, v1alpha1.HookType(when)) })
}

func (s Set) unsampled() Set {
	return s.where(func(when moment) bool { return when != throughout })
}

func (s Set) where(wanted func(moment) bool) Set {
	var gates Set
	for _, gate := range s {
		if wanted(momentOf(gate.describe().resultType)) {
			gates = append(gates, gate)
		}
	}
	return gates
}

// Names returns the gates' names.
func (s Set) Names() []string {
	var names []string
	for _, gate := range s {
		names = append(names, gate.describe().name)
	}
	return names
}

// ShortestPass returns how long the gates take if every call is good: the slowest sampled one, and then each other in turn.
func (s Set) ShortestPass() time.Duration {
	var total time.Duration
	for _, gate := range s.Sampled() {
		total = max(total, gate.describe().shortestPass)
	}
	for _, gate := range s.unsampled() {
		total += gate.describe().shortestPass
	}
	return total
}

// Notices returns a call for each gate, whose reply nobody waits for.
func (s Set) Notices(scope Scope) []Call {
	calls := make([]Call, len(s))
	for i, key := range s.keys(scope) {
		calls[i] = Call{Key: key, Scope: scope}.with(s[i])
	}
	return calls
}

func (s Set) keys(scope Scope) []string {
	keys := make([]string, len(s))
	for i, gate := range s {
		keys[i] = keyOfGate(scope, gate)
	}
	return keys
}
