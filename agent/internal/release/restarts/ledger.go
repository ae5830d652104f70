package restarts

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	// maxSeen bounds the status. Past it, restarts are told apart by their times, which are by the nodes' clocks.
	maxSeen = 50
	// clockSlack is how far a node's clock may be behind the agent's.
	clockSlack = time.Minute
)

// restart is one container's restarts, and the pod that it is in.
type restart struct {
	workload.Restart
	pod workload.Pod
}

// all lists the containers that have restarted and the pods that have got themselves evicted, the most recent first.
func (w Watch) all() []restart {
	var restarts []restart
	for _, pod := range w.evicted() {
		if r, overran := workload.Overrun(pod.Pod); overran {
			restarts = append(restarts, restart{r, pod})
		}
	}
	for _, pod := range w.Workload.Members {
		for _, r := range workload.Restarts(pod.Pod) {
			restarts = append(restarts, restart{r, pod})
		}
	}
	slices.SortStableFunc(restarts, func(a, b restart) int { return b.lastTime().Compare(a.lastTime()) })
	return restarts
}

// lastTime stands in with the pod's creation for a time that is not known.
func (r restart) lastTime() time.Time {
	if r.Time.Before(r.pod.CreationTimestamp.Time) {
		return r.pod.CreationTimestamp.Time
	}
	return r.Time
}

func (r restart) is(seen v1alpha1.ContainerRestarts) bool {
	return seen.PodUID == r.pod.UID && seen.Name == r.Container
}

// unseen returns how many of a container's restarts an account does not have yet.
func (r restart) unseen(account *v1alpha1.RestartStatus) int32 {
	switch i, until := slices.IndexFunc(account.Seen, r.is), account.SeenUntil; {
	case i >= 0:
		return max(0, r.Count-account.Seen[i].Count)
	case !r.Time.IsZero() && r.Time.Before(account.Since.Add(-clockSlack)):
		// The pod was out of sight when the account began, as on a node that a DaemonSet's release had skipped.
		return 0
	case until == nil || r.pod.CreationTimestamp.After(until.Time):
		return r.Count
	case r.Time.After(until.Time):
		return 1
	default:
		return 0
	}
}

// noteSeen enters restarts in an account. Containers that are out of sight stay for as long as there is room.
func noteSeen(account *v1alpha1.RestartStatus, restarts []restart) {
	var seen []v1alpha1.ContainerRestarts
	for _, r := range restarts[:min(len(restarts), maxSeen)] {
		entry := v1alpha1.ContainerRestarts{PodUID: r.pod.UID, Name: r.Container, Count: r.Count}
		if i := slices.IndexFunc(account.Seen, r.is); i >= 0 {
			entry.Count = max(entry.Count, account.Seen[i].Count)
			account.Seen = slices.Delete(account.Seen, i, i+1)
		}
		seen = append(seen, entry)
	}
	seen = append(seen, account.Seen...)
	account.Seen = seen[:min(len(seen), maxSeen)]
	if until := account.SeenUntil; len(restarts) > maxSeen && (until == nil || restarts[maxSeen].lastTime().After(until.Time)) {
		account.SeenUntil = &metav1.Time{Time: restarts[maxSeen].lastTime()}
	}
}

// open returns a first account. What came before it is not the release's doing.
func (w Watch) open(clock *timer.Clock) *v1alpha1.RestartStatus {
	restarts := w.all()
	if len(restarts) == 0 && w.Succeeded {
		// A release that an earlier build left at rest is not rewritten for nothing.
		return nil
	}
	account := &v1alpha1.RestartStatus{Since: *clock.Stamp()}
	noteSeen(account, restarts)
	return account
}

// enter brings an account up to date, and returns how many restarts each role has had since the last step.
func (w Watch) enter(account *v1alpha1.RestartStatus) map[workload.Role]int64 {
	restarts := w.all()
	for _, pod := range w.evicted() {
		if pod.Role == w.Role {
			takeBack(account, pod.Pod)
		}
	}
	counts, changed := map[workload.Role]int64{}, false
	for _, r := range slices.Backward(restarts) {
		n := r.unseen(account)
		changed = changed || n > 0
		if r.Imposed {
			n--
		}
		if n <= 0 {
			continue
		}
		counts[r.pod.Role] += int64(n)
		if r.pod.Role == w.Role {
			account.Cause = r.Cause
		}
	}
	if changed {
		noteSeen(account, restarts)
	}
	return counts
}
