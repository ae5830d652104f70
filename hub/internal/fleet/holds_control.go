package fleet

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// These are the holds of change control: those of RolloutPolicies and of dependsOn. None stops a return or a recall.

func controlHold(kind v1alpha1.HoldKind, stops step, policy, cause string) *hold {
	h := clusterHold(kind, stops, cause)
	h.Policy = policy
	h.reason = controlKinds[urgencyOf(kind)].reason
	return h
}

// controlKinds go from the one that tells most to the one that tells least: what needs a person, and then what will end soonest.
var controlKinds = []struct {
	kind   v1alpha1.HoldKind
	reason string
}{
	{v1alpha1.HoldSuspended, v1alpha1.ReasonSuspended},
	{v1alpha1.HoldInvalidPolicy, v1alpha1.ReasonBlocked},
	{v1alpha1.HoldUnknownZone, v1alpha1.ReasonBlocked},
	{v1alpha1.HoldNoWindow, v1alpha1.ReasonBlocked},
	{v1alpha1.HoldInstallApproval, v1alpha1.ReasonAwaitingApproval},
	{v1alpha1.HoldBudget, v1alpha1.ReasonAwaitingSlot},
	{v1alpha1.HoldDependency, v1alpha1.ReasonAwaitingDependency},
	{v1alpha1.HoldClosed, v1alpha1.ReasonClosed},
}

// IsControl reports whether a kind is one with which a policy or a dependency holds single clusters.
func IsControl(kind v1alpha1.HoldKind) bool { return urgencyOf(kind) < len(controlKinds) }

func urgencyOf(kind v1alpha1.HoldKind) int {
	for i, known := range controlKinds {
		if known.kind == kind {
			return i
		}
	}
	return len(controlKinds)
}

// TellsMore reports whether one hold of change control is better told of than another.
func TellsMore(h, other v1alpha1.Hold) bool {
	opensFirst := h.Until != nil && other.Until != nil && h.Until.Before(other.Until)
	return urgencyOf(h.Kind) < urgencyOf(other.Kind) || h.Kind == other.Kind && opensFirst
}

func (h hold) ofControl() bool { return IsControl(h.Kind) }

func closed(_ *attempt, m *member) *hold {
	if m.closure == nil {
		return nil
	}
	h := controlHold(m.closure.Kind, turns|installs|removals, m.closure.Policy, m.closure.Cause)
	if !m.closure.Until.IsZero() {
		h.Until = &metav1.Time{Time: m.closure.Until}
	}
	return h
}

func awaitsDependency(_ *attempt, m *member) *hold {
	if m.awaited == "" {
		return nil
	}
	return controlHold(v1alpha1.HoldDependency, turns|installs, "", m.awaited)
}

// awaitsInstallApproval keeps an author from completing a revision where no floor applies, and then having it installed where one does.
func awaitsInstallApproval(a *attempt, m *member) *hold {
	floor := &a.floors[m.stage]
	if floor.installApproval == nil || !a.joins(m) {
		return nil
	}
	awaited := cmp.Or(floor.lacksAuthor, floor.wordApproval("approval"))
	h := controlHold(v1alpha1.HoldInstallApproval, installs, "", "its install waits for "+awaited)
	if floor.lacksAuthor == "" {
		h.Lift = new(*floor.installApproval)
		if h.Lift.Group != nil {
			h.Lift.Group = new(m.group.GroupIndex)
		}
	}
	return h
}

// awaitsSlot is known only after the other holds, since a cluster that one of those holds asks for no slot.
func awaitsSlot(_ *attempt, m *member) *hold {
	if m.refusal == nil {
		return nil
	}
	return controlHold(v1alpha1.HoldBudget, turns|installs, m.refusal.Policy, m.refusal.Cause)
}

func dependencyCycle(s situation) holds {
	if s.facts.Cycle == "" {
		return nil
	}
	cycle := v1alpha1.Hold{Kind: v1alpha1.HoldDependencyCycle, Cause: s.facts.Cycle}
	return holds{{Hold: cycle, stops: turns | installs, reason: v1alpha1.ReasonDependencyCycle}}
}

// heldByControl reports whether a stage's open wave has a cluster that waits for its window or for a dependency.
func heldByControl(s situation, stage int) bool {
	return slices.ContainsFunc(s.members, func(m *member) bool {
		return m.stage == stage && m.blocks && m.Reachable && (m.closure != nil || m.awaited != "")
	})
}
