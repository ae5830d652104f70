package fleet

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// defaultInstallDeadline is how long a joiner's install may take in a stage with no progressDeadline. The new revision
// may be the very fix that the install needs, so it cannot be waited for without end.
const defaultInstallDeadline = 10 * time.Minute

func clusterHold(kind v1alpha1.HoldKind, stops step, cause string) *hold {
	return &hold{Hold: v1alpha1.Hold{Kind: kind, Cause: cause}, stops: stops}
}

func unreachable(_ *attempt, m *member) *hold {
	if m.Reachable {
		return nil
	}
	return clusterHold(v1alpha1.HoldUnreachable, everyStep&^recalls, "unreachable")
}

func unusableWork(_ *attempt, m *member) *hold {
	if m.Unusable == "" {
		return nil
	}
	return clusterHold(v1alpha1.HoldUnusableWork, everyStep, m.Unusable)
}

func unrenderable(_ *attempt, m *member) *hold {
	if m.Fault == "" {
		return nil
	}
	return clusterHold(v1alpha1.HoldUnrenderable, everyStep&^removals, m.Fault)
}

func rendering(_ *attempt, m *member) *hold {
	if !m.Rendering {
		return nil
	}
	return clusterHold(v1alpha1.HoldRendering, turns|installs, "the chart is being rendered for it")
}

func leaving(_ *attempt, m *member) *hold {
	if !m.Leaving {
		return nil
	}
	return clusterHold(v1alpha1.HoldLeaving, turns|installs, "no longer fits its Placement; waiting for OCM to take it out of the decisions")
}

func otherOwner(_ *attempt, m *member) *hold {
	// A deletion waits for the cluster to open too, so in a rename that is all there is to tell.
	if m.OtherOwner == "" || m.OwnerIsDeleted && m.closure != nil {
		return nil
	}
	return clusterHold(v1alpha1.HoldOtherOwner, turns, m.OtherOwner)
}

func serviceAtRisk(_ *attempt, m *member) *hold {
	if m.Hazard == "" {
		return nil
	}
	return clusterHold(v1alpha1.HoldServiceAtRisk, turns, m.Hazard)
}

// noAgent holds a cluster that could not release what it is to be sent. Its other objects would then change, with no
// pod following and nothing to take them back.
func noAgent(a *attempt, m *member) *hold {
	if m.NoAgent == "" {
		return nil
	}
	revision := a.RevisionName
	switch {
	case a.joins(m):
		revision = a.completed.RevisionName
	case a.rollsBack() && m.record != nil:
		_, baseline := a.stableAndBaseline(m)
		revision = baseline.Revision
	}
	if len(a.revisions[revision].Workloads) == 0 {
		return nil
	}
	return clusterHold(v1alpha1.HoldNoAgent, turns|installs|returns, m.NoAgent)
}

func installing(a *attempt, m *member) *hold {
	begun := m.inFlight() && m.record.Install
	if !begun && !a.joins(m) {
		return nil
	}
	h := clusterHold(v1alpha1.HoldInstalling, turns, "has to install the last completed revision first")
	if begun && !a.paused && !m.stopped() {
		h.Until = &metav1.Time{Time: a.deadlineStart(m).Add(a.installDeadline(m))}
	}
	return h
}

// joins reports whether a cluster must install the last completed revision before it takes its turn.
func (a *attempt) joins(m *member) bool {
	switch {
	case m.record != nil, m.skipped, m.Unusable != "", m.Uninstallable != "", a.completed == nil:
		return false
	case a.completed.RevisionName == a.RevisionName && !a.rollsBack():
		return false
	}
	_, exists := a.revisions[a.completed.RevisionName]
	return exists
}

func (a *attempt) installDeadline(m *member) time.Duration {
	return cmp.Or(a.stages[m.stage].Strategy.Deadline, defaultInstallDeadline)
}
