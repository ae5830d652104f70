package release

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

const (
	defaultFailAfterRestarts = 3
	// sharingWindow is how long a restart waits for those of the stable pods. One cause does not take all in one instant.
	sharingWindow = 5 * time.Second
	// calm is how long it takes for a cause of restarts to count as over. The kubelet backs off for up to half as long.
	calm = 10 * time.Minute
	// oneRestart is the unit of the account, in which a stable pod's restart excuses a part of an updated pod's.
	oneRestart = 1000
)

// WatchesPods reports whether a pod's restart can change a release's status.
func WatchesPods(status v1alpha1.BatchReleaseStatus) bool {
	switch status.RollingState {
	case v1alpha1.RollingInBatches, v1alpha1.Finalising, v1alpha1.RolloutSucceed:
		return status.Crashing == ""
	default:
		return false
	}
}

// isRollback is true of an attempt whose failure would bring back the revision that the fleet is withdrawing.
func (m *machine) isRollback() bool { return m.ordered(v1alpha1.RollbackAnnotation) }

func (m *machine) countsRestarts() bool {
	return !m.isRollback() && ptr.Deref(m.plan.FailAfterRestarts, defaultFailAfterRestarts) > 0
}

func (m *machine) restartLimit(updated workload.Role) int32 {
	return ptr.Deref(m.plan.FailAfterRestarts, max(defaultFailAfterRestarts, m.facts.PodsOf(updated).Live/10))
}

// blameRestarts holds against the release what its pods have restarted more than as many stable pods. It reports
// whether the count rose.
//
// With 2 updated and 8 stable pods, a restart of each of the 10 counts for nothing, and one of an updated pod for 1. Four
// restarts of stable pods excuse one, as far ahead as one for each updated pod.
func (m *machine) blameRestarts(updated workload.Role) bool {
	if !m.countsRestarts() {
		m.Status.Restarts = nil
		return false
	}
	restarts, account := m.newRestarts(updated), m.Status.Restarts
	if account == nil {
		return false
	}
	pods, peers := int64(m.facts.PodsOf(updated).Live), int64(0)
	if updated == workload.Updated {
		peers = int64(m.facts.Pods.Stable.Live)
	}
	if len(restarts) > 0 {
		m.expireExcuses()
	}
	account.ExcessMillis += oneRestart * restarts[updated]
	if shared := restarts[workload.Stable]; peers > 0 && shared > 0 {
		account.StableMillis += oneRestart * shared / peers
		account.FirstStableTime, account.LastStableTime = cmp.Or(account.FirstStableTime, m.microNow()), m.microNow()
		account.ExcessMillis -= (oneRestart*shared*pods + peers - 1) / peers
		// The window starts again, since more may follow.
		account.SuspectTime = nil
	} else if peers == 0 {
		account.ExcessMillis -= pods * m.usualRestarts(restarts[updated] > 0)
	}
	if len(restarts) > 0 {
		account.ExcessMillis = max(account.ExcessMillis, -oneRestart*pods)
	}

	excess := max(0, account.ExcessMillis+oneRestart/2-1) / oneRestart
	if excess > 0 && excess <= pods && peers > 0 {
		if account.SuspectTime == nil {
			account.SuspectTime = m.microNow()
		}
		if !m.reached(account.SuspectTime.Add(sharingWindow)) {
			return false
		}
	}
	account.Count, account.ExcessMillis, account.SuspectTime = account.Count+int32(excess), account.ExcessMillis-oneRestart*excess, nil
	return excess > 0
}

// expireExcuses drops what the stable pods' restarts would excuse, once those or the ones that stand for them have stopped.
func (m *machine) expireExcuses() {
	const missedIntervals = 5
	account := m.Status.Restarts
	last, limit := account.LastStableTime, calm
	if interval := account.StableInterval; interval != nil {
		last, limit = &account.Since, max(calm, missedIntervals*interval.Duration)
	}
	if last == nil || m.now.Sub(last.Time) <= limit {
		return
	}
	account.ExcessMillis = max(0, account.ExcessMillis)
	if account.StableInterval != nil {
		account.StableInterval, account.StableMillis = nil, 0
	}
}

// stableKeptRestarting tells a habit from an outage that is over: the average stable pod has restarted about three times,
// on separate occasions, and the last was no longer ago than twice the time between them.
func (m *machine) stableKeptRestarting() bool {
	account := m.Status.Restarts
	if account.StableMillis < 3*oneRestart-oneRestart/2 || account.FirstStableTime == nil || account.LastStableTime == nil {
		return false
	}
	between := account.LastStableTime.Sub(account.FirstStableTime.Time) / time.Duration(account.StableMillis-oneRestart) * oneRestart
	return between > sharingWindow && m.now.Sub(account.LastStableTime.Time) <= 2*between
}

// usualRestarts stands in for stable pods that have all gone, if both revisions kept restarting. When it is due, it
// returns how many restarts are excused in each pod since the last time: twice theirs, since their pace is a rough measure.
func (m *machine) usualRestarts(due bool) int64 {
	account := m.Status.Restarts
	elapsed := max(0, m.now.Sub(account.Since.Time))
	if account.StableInterval == nil && m.stableKeptRestarting() && account.Cause != "" {
		interval := elapsed / time.Duration(account.StableMillis) * oneRestart
		account.StableInterval = &metav1.Duration{Duration: max(time.Second, interval.Round(time.Millisecond))}
	}
	if account.StableInterval == nil {
		account.StableMillis, account.FirstStableTime = 0, nil
		return 0
	}
	if !due {
		return 0
	}
	account.Since = *m.microNow()
	return 2 * oneRestart * elapsed.Milliseconds() / max(1, account.StableInterval.Milliseconds())
}

// suspects reports whether a restart has yet to be blamed or excused.
func (m *machine) suspects() bool {
	return m.Status.Restarts != nil && m.Status.Restarts.SuspectTime != nil
}

// heedPods fails a release whose pods crash or cannot start, and takes from a batch what it has proved if one has
// restarted. It reports whether that ends the step.
func (m *machine) heedPods() bool {
	state, role := m.Status.RollingState, m.updatedRole()
	if state != v1alpha1.RollingInBatches && state != v1alpha1.Finalising || m.Status.GatesPassed || m.facts.Invalid != "" {
		return false
	}
	rose := m.blameRestarts(role)
	if account := m.Status.Restarts; account != nil && account.Count >= m.restartLimit(role) {
		m.Status.CrashedTemplate = m.Status.TargetGeneration
		m.fail(v1alpha1.ReasonPodsCrashing, m.where()+": "+m.restarts())
		return true
	}
	if !rose {
		return false
	}
	m.gates.Discount()
	if batch := m.Status.BatchRollingState; batch != v1alpha1.BatchFinalizing && batch != v1alpha1.BatchReady {
		return false
	}
	m.Status.RollingState = v1alpha1.RollingInBatches
	m.reopenBatch()
	return true
}

// hopeless explains an updated pod that will never start, or returns "".
func (m *machine) hopeless() string {
	pods := m.podsOn(m.updatedRole())
	if i := slices.IndexFunc(pods, workload.CannotStart); i >= 0 && !m.isRollback() {
		return workload.WhyNotReady(pods[i])
	}
	return ""
}

// forgiveRestarts starts the count again, for a release that has succeeded with it.
func (m *machine) forgiveRestarts() {
	m.Status.CrashedTemplate = ""
	if account := m.Status.Restarts; account != nil {
		account.Count, account.Cause, account.SuspectTime = 0, "", nil
	}
}

// watchCrashes sets Crashing, for the hub to act on. From then on no restart causes a write.
func (m *machine) watchCrashes() {
	if m.Status.Crashing != "" {
		return
	}
	m.blameRestarts(workload.Stable)
	pods := m.podsOn(workload.Stable)
	backingOff := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return workload.WaitsFor(pod, workload.CrashLoopBackOff) })
	switch account := m.Status.Restarts; {
	case account == nil || account.Count == 0:
		return
	case account.Count >= m.restartLimit(workload.Stable):
		m.Status.Crashing = m.restarts()
	case backingOff >= 0:
		m.Status.Crashing = workload.WhyNotReady(pods[backingOff])
	default:
		return
	}
	m.Status.Crashing, m.Status.CrashedTemplate = condition.Shorten(m.Status.Crashing, condition.MaxMessage), m.Status.TargetGeneration
}

// probation is the pause of an attempt that keeps the pods which crashed in an earlier one. It has no batches, and would
// otherwise pass between two crashes.
func (m *machine) probation() (pause time.Duration) {
	const least, most = 10 * time.Second, 5 * time.Minute
	status := m.Status
	if status.RolloutStrategy != v1alpha1.NoPodChange || status.CrashedTemplate != status.TargetGeneration || !m.countsRestarts() {
		return 0
	}
	for _, r := range m.allRestarts() {
		if !r.Imposed {
			pause = max(pause, least, min(2*r.Ran, most))
		}
	}
	return pause
}

// restarts words the count and the last cause.
func (m *machine) restarts() string {
	account := m.Status.Restarts
	if account.Count == 1 {
		return "1 restart: " + account.Cause
	}
	return fmt.Sprintf("%d restarts; the last: %s", account.Count, account.Cause)
}

// restartNote is for the end of a message.
func (m *machine) restartNote() string {
	if m.Status.Restarts == nil || m.Status.Restarts.Count == 0 {
		return ""
	}
	return "; " + m.restarts()
}
