package release

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (m *machine) revision() string {
	if m.release.Spec.Fleet == nil {
		return ""
	}
	return m.release.Spec.Fleet.RevisionName
}

// committed reports whether the desired manifest has become the stable one. There is no way back from that.
func (m *machine) committed() bool {
	stable := m.Status.Stable
	return m.Status.GatesPassed && m.Status.Failure == nil && stable.ManifestHash == m.Status.ManifestHash && (stable.RevisionName == m.revision() || m.isStale())
}

// finalise passes the last gates, records the desired manifest as stable, and only then writes it to the workload.
func (m *machine) finalise() {
	if !m.committed() {
		if !m.mayCommit() {
			return
		}
		desired := m.facts.Desired
		m.Status.Stable = &v1alpha1.StableWorkload{
			RevisionName: m.revision(), ManifestHash: m.Status.ManifestHash, Workload: desired.Raw,
			Route: m.release.Spec.Route, RouteName: ptr.Deref(m.release.Spec.Traffic, v1alpha1.Traffic{}).HTTPRoute,
			AdditionalRoutes: m.release.Spec.AdditionalRoutes,

			DroppedLabels: desired.DroppedLabels, DroppedAnnotations: desired.DroppedAnnotations,
		}
		m.enter(v1alpha1.Finalising, "handing the workload back")
		return
	}
	switch {
	case m.restore() && m.resumed():
		m.Status.Stable.DroppedLabels, m.Status.Stable.DroppedAnnotations = nil, nil
		m.Status.RollingState, m.Status.LastProgressTime, m.Status.Drift = v1alpha1.RolloutSucceed, nil, nil
		m.Status.AvailableSince, m.Status.LastAppliedPodTemplateIdentifier = m.microNow(), m.Status.TargetGeneration
		m.noteNewest(workload.Stable)
		m.forgiveRestarts()
		m.succeeded()
	case !m.routeRestored() && !m.overdue():
		m.progressing("restoring the route" + m.trafficNote())
	case !m.routeRestored():
		m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonRouteFailed, m.withTrouble(fmt.Sprintf("the route is not restored after %s%s", m.deadline(), m.trafficNote())))
	case m.Action.Verb == None && m.overdue():
		m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonProgressDeadlineExceeded, fmt.Sprintf(
			"the workload is handed back, but after %s it has %s", m.deadline(), readiness(m.facts.Pods.Stable, m.facts.Size, "pods")))
	case m.Action.Verb == None:
		m.progressing("waiting for the workload to resume: " + readiness(m.facts.Pods.Stable, m.facts.Size, "pods"))
	case m.overdue():
		m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonProgressDeadlineExceeded, m.withTrouble(fmt.Sprintf(
			"every batch passed, but the workload is not handed back after %s", m.deadline())))
	default:
		m.progressing("handing the workload back")
	}
}

// mayCommit waits for the finalize hooks, and for the siblings' too.
func (m *machine) mayCommit() bool {
	batches := m.batches()
	last := batches[len(batches)-1]
	if !m.Status.GatesPassed {
		if m.paused("after the last batch") {
			m.standStill()
			return false
		}
		if !m.passes(last) || m.suspects() {
			m.Status.RollingState = v1alpha1.RollingInBatches
			m.enterBatch(v1alpha1.BatchReady, m.shortfall(last))
			return false
		}
		if !m.await(last, func() bool { return m.hooksPass(v1alpha1.FinalizeRolloutHook) }) {
			return false
		}
		if m.Status.GatesPassed = true; m.promoted() {
			m.notifyEnd()
		}
	}
	sibling := m.siblingBefore(finalising)
	if sibling != "" {
		m.progressing("all pods are ready; waiting for BatchRelease " + sibling)
		m.movePods(last)
	}
	return sibling == ""
}

func (m *machine) succeeded() {
	message := "released"
	switch {
	case m.promoted():
		message += " by promotion"
	case (m.holds() || m.resizes()) && m.Status.TotalBatches == 1:
		message += " in 1 batch"
	case m.holds() || m.resizes():
		message += fmt.Sprintf(" in %d batches", m.Status.TotalBatches)
	default:
		message += " in " + m.where()
	}
	if message += m.skipped(); m.release.Spec.Traffic != nil && m.replacesAtOnce() {
		message += ", and with no split of traffic"
	}
	m.watchSoak()
	m.watchCrashes()
	switch {
	case m.Status.Crashing != "":
		message += ", but its pods have crashed since: " + m.Status.Crashing
	case m.Status.Unavailable:
		message += ", but now has " + readiness(m.facts.Pods.Stable, m.facts.Size, "pods")
	}
	if m.isStale() {
		m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonStaleAttempt, m.staleMessage())
	} else if m.keepStable() {
		m.say(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, message)
	}
}
