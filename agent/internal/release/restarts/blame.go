package restarts

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	// sharingWindow is how long a restart waits for those of the stable pods. One cause does not take all in one instant.
	sharingWindow = 5 * time.Second
	// calm is how long it takes for a cause of restarts to count as over. The kubelet backs off for up to half as long.
	calm = 10 * time.Minute
	// oneRestart is the unit of the account, in which a stable pod's restart excuses a part of an updated pod's.
	oneRestart = 1000
)

// Blame holds against the release what its pods have restarted more than as many stable pods. It returns the next account, and
// whether its count rose.
//
// With 2 updated and 8 stable pods, a restart of each of the 10 counts for nothing, and one of an updated pod for 1. Four
// restarts of stable pods excuse one, as far ahead as one for each updated pod.
func (w Watch) Blame(stored *v1alpha1.RestartStatus, clock *timer.Clock) (account *v1alpha1.RestartStatus, rose bool) {
	if !w.counts() {
		return nil, false
	}
	if stored == nil {
		return w.open(clock), false
	}
	account = stored.DeepCopy()
	judged := int64(w.Workload.PodsOf(w.Role).Live)
	var peers int64
	if w.Role == workload.Updated {
		peers = int64(w.Workload.Pods.Stable.Live)
	}

	fresh := w.enter(account)
	if len(fresh) > 0 {
		expireExcuses(account, clock.Now)
	}
	account.ExcessMillis += oneRestart * fresh[w.Role]
	switch shared := fresh[workload.Stable]; {
	case peers == 0:
		account.ExcessMillis -= judged * usualRestarts(account, fresh[w.Role] > 0, clock)
	case shared > 0:
		noteShared(account, oneRestart*shared/peers, clock)
		account.ExcessMillis -= (oneRestart*shared*judged + peers - 1) / peers
	}
	if len(fresh) > 0 {
		account.ExcessMillis = max(account.ExcessMillis, -oneRestart*judged)
	}

	excess := max(0, account.ExcessMillis+oneRestart/2-1) / oneRestart
	if excess > 0 && excess <= judged && peers > 0 {
		if account.SuspectTime == nil {
			account.SuspectTime = clock.Stamp()
		}
		if !clock.Reached(account.SuspectTime.Add(sharingWindow)) {
			return account, false
		}
	}
	account.Count += int32(excess)
	account.ExcessMillis -= oneRestart * excess
	account.SuspectTime = nil
	return account, excess > 0
}

// noteShared enters how much the average stable pod has just restarted.
func noteShared(account *v1alpha1.RestartStatus, millis int64, clock *timer.Clock) {
	account.StableMillis += millis
	if account.FirstStableTime == nil {
		account.FirstStableTime = clock.Stamp()
	}
	account.LastStableTime = clock.Stamp()
	// The window starts again, since more may follow.
	account.SuspectTime = nil
}

// expireExcuses drops what the stable pods' restarts would excuse, once those or the ones that stand for them have stopped.
func expireExcuses(account *v1alpha1.RestartStatus, now time.Time) {
	const missedIntervals = 5
	last, limit := account.LastStableTime, calm
	if interval := account.StableInterval; interval != nil {
		last = &account.Since
		limit = max(calm, missedIntervals*interval.Duration)
	}
	if last == nil || now.Sub(last.Time) <= limit {
		return
	}
	account.ExcessMillis = max(0, account.ExcessMillis)
	if account.StableInterval != nil {
		account.StableInterval = nil
		account.StableMillis = 0
	}
}

// stableKeptRestarting tells a habit from an outage that is over: the average stable pod has restarted about three times,
// on separate occasions, and the last was no longer ago than twice the time between them.
func stableKeptRestarting(account *v1alpha1.RestartStatus, now time.Time) bool {
	if account.StableMillis < 3*oneRestart-oneRestart/2 || account.FirstStableTime == nil || account.LastStableTime == nil {
		return false
	}
	between := account.LastStableTime.Sub(account.FirstStableTime.Time) / time.Duration(account.StableMillis-oneRestart) * oneRestart
	return between > sharingWindow && now.Sub(account.LastStableTime.Time) <= 2*between
}

// usualRestarts stands in for stable pods that have all gone, if both revisions kept restarting. When it is due, it
// returns how many restarts are excused in each pod since the last time: twice theirs, since their pace is a rough measure.
func usualRestarts(account *v1alpha1.RestartStatus, due bool, clock *timer.Clock) int64 {
	elapsed := max(0, clock.Now.Sub(account.Since.Time))
	if account.StableInterval == nil && stableKeptRestarting(account, clock.Now) && account.Cause != "" {
		interval := elapsed / time.Duration(account.StableMillis) * oneRestart
		account.StableInterval = &metav1.Duration{Duration: max(time.Second, interval.Round(time.Millisecond))}
	}
	if account.StableInterval == nil {
		account.StableMillis = 0
		account.FirstStableTime = nil
		return 0
	}
	if !due {
		return 0
	}
	account.Since = *clock.Stamp()
	return 2 * oneRestart * elapsed.Milliseconds() / max(1, account.StableInterval.Milliseconds())
}
