package release

import (
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (m *machine) wantedAttempt() *v1alpha1.Attempt {
	if m.release.Spec.Fleet == nil {
		return nil
	}
	return ptr.To(m.release.Spec.Fleet.Attempt)
}

// isStale reports whether the spec is older than what this cluster has already seen, as after a hub is restored.
func (m *machine) isStale() bool {
	wanted := m.wantedAttempt()
	return wanted != nil && m.Status.Attempt != nil && wanted.Number < m.Status.Attempt.Number
}

func (m *machine) isNewAttempt() bool {
	retried := m.release.Spec.Fleet == nil && m.ordered(v1alpha1.RetryAnnotation)
	return !m.isStale() && !m.facts.Uninstalling && (m.Status.ManifestHash != ManifestHash(m.release) || !ptr.Equal(m.Status.Attempt, m.wantedAttempt()) || retried)
}

// abandon makes way for a new attempt. No pod moves for that: those of the old attempt are the first to be replaced.
func (m *machine) abandon() {
	if m.underWay() {
		m.enter(v1alpha1.RolloutAbandoning, "abandoning the release for a newer one")
		m.notifyEnd()
		return
	}
	m.Status.Attempt, m.Status.ManifestHash = m.wantedAttempt(), ManifestHash(m.release)
	// With no hub, the ID is chained to the last, so that an annotation is not taken up again with an old manifest.
	if m.Status.RolloutID = shortHash([]byte(m.Status.RolloutID + m.Status.ManifestHash + string(m.release.UID)))[:10]; m.Status.Attempt != nil {
		m.Status.RolloutID = m.Status.Attempt.ID
	}
	m.restart()
}

// restart forgets all that the attempt has proved.
func (m *machine) restart() {
	old := m.Status
	m.Status = v1alpha1.BatchReleaseStatus{
		ObservedGeneration:               old.ObservedGeneration,
		Conditions:                       old.Conditions,
		ReleaseProgress:                  v1alpha1.ReleaseProgress{Attempt: old.Attempt},
		RolloutID:                        old.RolloutID,
		LastAppliedPodTemplateIdentifier: old.LastAppliedPodTemplateIdentifier,
		CrashedTemplate:                  old.CrashedTemplate,
		ManifestHash:                     old.ManifestHash,
		WorkloadUID:                      old.WorkloadUID,
		Traffic:                          old.Traffic,
		AppliedRoute:                     old.AppliedRoute,
		Stable:                           old.Stable,
	}
	m.enter(v1alpha1.LocatingTargetApp, "looking for "+m.release.Spec.WorkloadRef.String())
}

// discoveryInterval is how often a release asks whether the CRD of its kind has arrived.
const discoveryInterval = 2 * time.Second

// locate handles a workload that does not exist. In a fleet only OCM creates one: an agent that did so could bring
// back what the hub is deleting.
func (m *machine) locate() {
	missing := m.release.Spec.WorkloadRef.String() + " does not exist"
	standalone := m.release.Spec.Fleet == nil
	switch {
	case m.facts.Unserved:
		missing = fmt.Sprintf("this cluster does not serve %s in %s", m.release.Spec.WorkloadRef.Kind, m.release.Spec.WorkloadRef.APIVersion)
		m.reached(m.now.Add(discoveryInterval))
	case m.facts.Leftovers:
		m.Action = Action{Verb: Discard}
	case standalone && (m.Status.Stable != nil || m.facts.Invalid == "" && m.Status.Failure == nil):
		m.Action = Action{Verb: Create}
	}

	switch {
	case m.Status.Failure != nil:
		m.Status.RollingState = v1alpha1.RolloutFailed
		m.say(v1alpha1.ConditionStalled, m.Status.Failure.Reason, m.Status.Failure.Message)
	case m.Status.RollingState != v1alpha1.LocatingTargetApp:
		if m.underWay() {
			m.notifyEnd()
		}
		m.restart()
	case m.abort():
	case m.facts.Invalid != "":
		m.fail(v1alpha1.ReasonInvalidSpec, m.facts.Invalid)
	case !standalone && m.Status.WorkloadUID == "" && m.overdue():
		m.fail(v1alpha1.ReasonWorkloadNotFound, fmt.Sprintf("%s after %s", missing, m.deadline()))
	default:
		m.say(v1alpha1.ConditionReconciling, v1alpha1.ReasonWorkloadNotFound, missing+"; waiting for it to be created")
	}
}

// recreated voids what was proved about the workload's predecessor. A revision that failed is not tried again.
func (m *machine) recreated() {
	if m.Status.Failure != nil || m.isStale() {
		m.Status.WorkloadUID = m.facts.UID
		m.Advanced = true
		return
	}
	m.Status.WorkloadUID, m.Status.Stable = "", nil
	m.restart()
}

// verify claims the workload. What it runs at that moment is its first stable revision.
func (m *machine) verify() {
	if rival := m.facts.Rival; rival != nil && m.Status.WorkloadUID == "" {
		if rival.DeletionTimestamp != nil {
			m.progressing("waiting for BatchRelease " + rival.Name + " to hand the workload back")
		} else {
			m.fail(v1alpha1.ReasonConflict, conflict(rival))
		}
		return
	}
	// The gates have no say in going back to the stable revision. After a pause, the first batch checks them.
	if goesBack := m.facts.Held && !m.facts.ChangesPods; !goesBack && !m.plan.Paused && !m.preflightPasses() {
		return
	}
	m.Status.WorkloadUID, m.Status.RolloutOriginalSize, m.Status.TargetGeneration = m.facts.UID, m.facts.Size, m.facts.Desired.Template
	if m.Status.Stable == nil {
		m.Status.Stable = &v1alpha1.StableWorkload{Workload: m.facts.Stable.Raw}
	}
	switch {
	case m.facts.ChangesPods:
		m.Status.RolloutStrategy = m.facts.Desired.Pace.Strategy
	case m.plan.TargetSize != nil && !m.facts.Held && m.facts.Desired.Size != m.facts.Size:
		m.Status.RolloutStrategy = v1alpha1.Resize
	default:
		m.Status.RolloutStrategy = v1alpha1.NoPodChange
	}
	m.enter(v1alpha1.Initializing, "taking over the workload")
}

func conflict(rival *v1alpha1.BatchRelease) string {
	message := fmt.Sprintf("%s is already released by BatchRelease %s", rival.Spec.WorkloadRef, rival.Name)
	if fleet := rival.Spec.Fleet; fleet != nil {
		message += fmt.Sprintf(" of FleetRollout %s/%s", fleet.Rollout.Namespace, fleet.Rollout.Name)
	}
	return message
}

// initialize holds the workload. A larger size is set now, and a smaller one only on success, so that a release which
// changes both the pods and their number never runs with less than either manifest asks for.
func (m *machine) initialize() {
	if !m.facts.ChangesPods && (m.facts.Held || m.Status.Traffic != nil) {
		// An abandoned release has left pods of another revision.
		if m.restore(); m.sayRestoring(v1alpha1.ReasonReverting, "the stable template is wanted again") {
			m.fail(v1alpha1.ReasonProgressDeadlineExceeded, fmt.Sprintf("not back on the stable template after %s", m.deadline()))
		}
		return
	}
	if m.paused("before the first batch") {
		return
	}
	waiting := "waiting to take over the workload"
	switch sibling := m.siblingBefore(verified); {
	case sibling != "":
		waiting = "waiting for BatchRelease " + sibling + " to be verified"
	case !m.predecessorsPass():
		return
	case m.facts.Stranded != "" && !m.isRollback():
		waiting = fmt.Sprintf(`%s; make it fit both revisions, or annotate it %s="false"`, m.facts.Stranded, v1alpha1.KeepServingAnnotation)
	case m.heldBack(), !m.hooksPass(v1alpha1.InitializeRolloutHook):
		m.stopDeadline()
		return
	case m.holds() && (!m.facts.Secured || m.facts.Size < m.facts.Desired.Size):
		m.Action = Action{Verb: Hold, Size: max(m.facts.Size, m.facts.Desired.Size)}
	case !m.routeReady():
		m.awaitsRoute = true
		waiting = "waiting for the route" + m.trafficNote()
	default:
		// Pods that an earlier attempt made from the same template are not replaced a second time.
		m.Status.AllowedReplicas, m.Status.PeakReadyReplicas = m.facts.Pods.Updated.Size, 0
		m.Status.BatchRollingState = v1alpha1.BatchInitializing
		m.Status.TotalBatches = int32(len(m.batches()))
		m.enter(v1alpha1.RollingInBatches, m.where()+": starting")
		return
	}
	m.waiting(waiting)
	if m.overdue() {
		m.fail(m.deadlineReason(), fmt.Sprintf("no progress for %s: %s", m.deadline(), waiting))
	}
}
