package fleet

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// control is what policies and dependencies ask of one cluster now.
type control struct {
	// class is nil if no policy selects it.
	class *policy.Class
	// closure is why it may not be changed, or nil.
	closure *policy.Closure
	// stoppedBy has the policies whose stop switches pause what it was sent.
	stoppedBy []*policy.Policy
	// awaited says which dependency has yet to succeed there, or is "".
	awaited string
	// refusal is set once it has asked for a slot in vain.
	refusal *budget.Refusal
}

// classesOf returns nil if no policy selects the rollout.
func classesOf(facts Facts) map[string]*policy.Class {
	if facts.Policies == nil {
		return nil
	}
	classes := make(map[string]*policy.Class, len(facts.Clusters))
	for name := range facts.Clusters {
		if class := facts.Policies.ClassOf(name); class != nil {
			classes[name] = class
		}
	}
	return classes
}

// noteControl comes before the evidence is weighed, since a stop switch stops deadlines.
func (m *member) noteControl(a *attempt) {
	m.class = a.classes[m.name]
	if m.class != nil {
		m.closure = m.class.ClosureAt(a.now, a.glass)
		m.stoppedBy = switchesOn(a, m)
		if dueAChange := !a.sentTo(m) || m.left() || m.Leftovers; dueAChange && a.glass == nil {
			m.wakeAt = append(m.wakeAt, m.class.At(a.now).Lasts)
		}
	}
	if m.record != nil {
		m.resumeUnlessStopped(a.now)
	}
	for _, dependency := range a.dependencies {
		if m.awaited == "" && !a.sentTo(m) {
			m.awaited = dependency.Awaited(m.name)
		}
	}
}

// changeControlOf returns nil if no policy selects any of the members.
func changeControlOf(members members, waitingSince time.Time) *v1alpha1.ChangeControlStatus {
	seen := sets.New[*policy.Class]()
	policies := map[string]*policy.Policy{}
	for _, m := range members {
		if m.class == nil || seen.Has(m.class) {
			continue
		}
		seen.Insert(m.class)
		for _, rule := range m.class.Rules {
			policies[rule.Name] = rule.Policy
		}
	}
	if len(policies) == 0 {
		return nil
	}
	status := &v1alpha1.ChangeControlStatus{Policies: sets.List(sets.KeySet(policies))}
	for _, name := range status.Policies {
		if p := policies[name]; p.Spec.Suspend {
			caught := countSuspended(members, func(m *member) bool { return slices.Contains(m.stoppedBy, p) })
			status.Suspensions = append(status.Suspensions, v1alpha1.RolloutSuspension{Policy: name, SuspendedReleases: caught})
		}
	}
	if !waitingSince.IsZero() {
		status.AwaitsSlotSince = &metav1.MicroTime{Time: waitingSince}
	}
	return status
}

// firstClosing returns when the first cluster that a decision changes may close, or the zero time.
func firstClosing(a *attempt, members members, removal removal) (first time.Time) {
	if a.glass != nil {
		return first
	}
	for _, m := range members {
		pruned := m.Leftovers && m.closure == nil && a.outcome == v1alpha1.OutcomeCompleted && a.passedOn(m)
		changes := m.started && !m.record.Rollback || removal.due.Has(m.name) || pruned
		if m.class == nil || !changes {
			continue
		}
		if closes := m.class.At(a.now).Lasts; first.IsZero() || closes.Before(first) {
			first = closes
		}
	}
	return first
}
