// Package release is the state machine of a BatchRelease. It holds no client: Step takes the facts and the time, and
// returns the next status and at most one action.
package release

import (
	"crypto/sha256"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/podlabel"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// Facts is what lies outside the BatchRelease.
type Facts struct {
	workload.Facts
	// Unknown says why the workload could not be read. Nothing else is then set.
	Unknown string
	// Unserved is true, as well as Missing, if the cluster has no such kind.
	Unserved bool
	// Route is unset for a release with no traffic. RouteWritten is the RouteKey of the last order that was carried out.
	Route        traffic.Facts
	RouteWritten string
	// Replies are those to the calls of earlier decisions, by ID.
	Replies map[string]gate.Reply
	// SeenEvicted are the last pods that were seen evicted, whether or not they still exist.
	SeenEvicted []*corev1.Pod
	// Refused is the error of the last action, if it failed.
	Refused string
	// Rival is another release that has claimed the same workload. It is needed only until this one has a claim.
	Rival *v1alpha1.BatchRelease
	// Siblings has an entry for each of spec.fleet.siblings. One that does not exist has only its name.
	Siblings []v1alpha1.BatchRelease
	// Predecessors has an entry for each of spec.after.
	Predecessors []Predecessor
	// InheritedSize is that of the workloads which this one replaces, if it is to keep it.
	InheritedSize int32
	// WasAway is true if nobody has been moving the pods, so that the time since the last progress proves nothing.
	WasAway bool
	// Uninstalling aborts a release that is unfinished, and leaves any other as it is, for the next agent.
	Uninstalling bool
}

// Verb names a method of workload.Control.
type Verb string

// The verbs.
const (
	None     Verb = ""
	Create   Verb = "Create"
	Discard  Verb = "Discard"
	Hold     Verb = "Hold"
	Move     Verb = "Move"
	Scale    Verb = "Scale"
	Apply    Verb = "Apply"
	HandBack Verb = "HandBack"
)

// Action is a call to make on the workload, with its arguments.
type Action struct {
	Verb    Verb
	Size    int32
	Move    workload.Move
	OneStep bool
}

// Decision is what to do next. The status must be stored before the action is taken, so that whoever resumes the
// release knows of everything that may have been done.
type Decision struct {
	Status v1alpha1.BatchReleaseStatus
	Action Action
	// Labels are to be patched along with the action.
	Labels []podlabel.Patch
	// Route is nil if there is nothing to do to it. It comes before the action. RouteKey identifies its manifest.
	Route    *traffic.Order
	RouteKey string
	// Calls are the gates' calls that should be under way. Notices are made once, and nobody waits for them.
	Calls, Notices []gate.Call
	Event          Event
	// Advanced is true if the release entered another state, and should be stepped again.
	Advanced bool
	// Unfinished is true while deleting the BatchRelease would leave the workload half released.
	Unfinished bool
	// RecheckAfter is when a timer runs out, or 0 if none runs.
	RecheckAfter time.Duration
}

// machine is one call of Step.
type machine struct {
	Decision
	release *v1alpha1.BatchRelease
	plan    v1alpha1.RolloutPlan
	facts   Facts
	now     time.Time
	gates   gate.Board
	// deadlineStopped is true if this step has stopped the deadline.
	deadlineStopped bool
	// awaitsRoute is true if this step has found that nothing else keeps the first batch from starting.
	awaitsRoute bool
}

// Step advances a release by at most one state.
func Step(release *v1alpha1.BatchRelease, facts Facts, now time.Time) Decision {
	m := &machine{release: release, plan: release.Spec.RolloutPlan, facts: facts, now: now}
	m.Status = *release.Status.DeepCopy()
	if facts.Uninstalling && !m.unfinished() && release.DeletionTimestamp == nil {
		return Decision{Status: m.Status, Event: WorkloadNormalState}
	}
	m.Status.ObservedGeneration = release.Generation
	m.gates = gate.Board{Results: &m.Status.Gates, Replies: facts.Replies, Now: now, Deadline: m.deadline()}
	if facts.WasAway && m.unfinished() && m.Status.LastProgressTime != nil && m.Status.DeadlineStopTime == nil {
		m.progressed()
	}
	if m.trafficMoves() {
		m.stopDeadline()
	}

	switch m.Event = m.classify(); {
	case m.Event == WorkloadUnknownState:
		m.say(v1alpha1.ConditionReconciling, v1alpha1.ReasonWorkloadUnknown, "cannot read the workload: "+facts.Unknown)
		m.Unfinished = m.unfinished()
		return m.Decision
	case release.DeletionTimestamp != nil:
		m.delete()
		m.steerRoute()
		return m.Decision
	case m.isNewAttempt():
		m.abandon()
	case m.Event == WorkloadHasGone:
		m.locate()
	case m.Status.WorkloadUID != "" && m.Status.WorkloadUID != facts.UID:
		m.recreated()
	default:
		m.run()
	}
	m.steerRoute()
	m.Unfinished, m.Calls = m.unfinished(), m.gates.Calls
	m.reached(m.gates.WakeAt)
	return m.Decision
}

func (m *machine) run() {
	m.count()
	m.Status.Autoscaled = m.Status.Autoscaled || m.facts.Autoscaled
	if m.abort() || m.canFail() && (m.failFromOutside() || m.heedPods()) {
		return
	}
	switch m.Status.RollingState {
	case v1alpha1.VerifyingSpec:
		m.verify()
	case v1alpha1.Initializing:
		m.initialize()
	case v1alpha1.RollingInBatches:
		m.roll()
	case v1alpha1.Finalising:
		m.finalise()
	case v1alpha1.RolloutSucceed:
		m.succeeded()
	case v1alpha1.RolloutFailing:
		m.revert()
	case v1alpha1.RolloutFailed:
		m.failed()
	default:
		m.enter(v1alpha1.VerifyingSpec, "verifying the manifest")
	}
}

func (m *machine) unfinished() bool {
	if m.Status.Traffic != nil {
		return true
	}
	switch m.Status.RollingState {
	case v1alpha1.RolloutSucceed:
		return false
	case v1alpha1.RolloutFailed:
		return m.Status.Stable != nil && m.Status.Failure.Action == v1alpha1.FailureHold
	default:
		return m.Status.Stable != nil
	}
}

const maxSkippedNodes = 20

// count copies the numbers that users watch into the status.
func (m *machine) count() {
	if m.Status.RollingState == v1alpha1.RolloutSucceed {
		// A finished release is not rewritten, and reported again, each time that a pod comes or goes.
		return
	}
	updated := m.updated()
	// Once it is handed back, a DaemonSet replaces the pods that were skipped, and for a moment their nodes have none.
	if !m.committed() {
		m.Status.SkippedNodes = m.facts.SkippedNodes[:min(len(m.facts.SkippedNodes), maxSkippedNodes)]
	}
	switch {
	case m.resizes():
		m.Status.RolloutTargetSize = m.facts.Desired.Size
	case m.Status.RollingState == v1alpha1.Finalising && !m.Status.GatesPassed:
		// If it goes back to its last batch, that has to see a scale as one.
	default:
		m.Status.RolloutTargetSize = m.facts.Size
	}
	m.Status.UpgradedReplicas, m.Status.UpgradedReadyReplicas = updated.Live, updated.Available
}

// updatedRole is that of the pods which have the desired template.
func (m *machine) updatedRole() workload.Role {
	if m.facts.ChangesPods || m.facts.Invalid != "" {
		return workload.Updated
	}
	return workload.Stable
}

func (m *machine) updated() workload.Pods { return *m.facts.PodsOf(m.updatedRole()) }

// enter moves to another state, which counts as progress.
func (m *machine) enter(state v1alpha1.RollingState, message string) {
	m.Status.RollingState = state
	m.Advanced = true
	m.progressed()
	m.progressing(message)
}

func (m *machine) say(state, reason, message string) {
	for _, warning := range m.Status.TrafficWarnings {
		message += "; " + warning
	}
	condition.Set(&m.Status.Conditions, m.release.Generation, state, reason, message)
}

func (m *machine) progressing(message string) {
	m.say(v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, m.withTrouble(message))
}

// withTrouble adds the error that keeps the release from moving, if there is one.
func (m *machine) withTrouble(message string) string {
	if m.facts.Refused == "" {
		return message
	}
	return message + "; " + m.facts.Refused
}

func (m *machine) microNow() *metav1.MicroTime {
	return &metav1.MicroTime{Time: m.now.Truncate(time.Microsecond)}
}

// ManifestHash identifies a desired manifest and its size. The API server stores JSON with sorted keys, so the bytes
// are canonical.
func ManifestHash(release *v1alpha1.BatchRelease) string {
	if size := release.Spec.RolloutPlan.TargetSize; size != nil {
		return shortHash(fmt.Appendf(nil, "%s %d", release.Spec.Workload.Raw, *size))
	}
	return shortHash(release.Spec.Workload.Raw)
}

func shortHash(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:8])
}
