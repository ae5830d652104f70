// Package restarts keeps a release's account of container restarts, and says when they are its fault.
package restarts

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

const defaultFailAfter = 3

// Watch judges the restarts of the pods that have a release's template.
type Watch struct {
	Workload *workload.Facts
	// SeenEvicted are the last pods that were seen evicted, whether or not they still exist.
	SeenEvicted []*corev1.Pod
	// Role is that of the pods which are judged. If it is not Stable, the stable pods are the measure for them.
	Role workload.Role
	// FailAfter is the plan's failAfterRestarts.
	FailAfter *int32
	// Rollback is true of an attempt that no restart may fail.
	Rollback bool
	// Succeeded is true once the release is at rest.
	Succeeded bool
}

func (w Watch) counts() bool { return !w.Rollback && ptr.Deref(w.FailAfter, defaultFailAfter) > 0 }

// Exceeded reports whether an account has enough restarts to fail the release.
func (w Watch) Exceeded(account *v1alpha1.RestartStatus) bool {
	limit := ptr.Deref(w.FailAfter, max(defaultFailAfter, w.Workload.PodsOf(w.Role).Live/10))
	return account != nil && account.Count >= limit
}

// Crashing reports whether the pods of a release that has succeeded are crashing now, and how.
func (w Watch) Crashing(account *v1alpha1.RestartStatus) (cause string, crashing bool) {
	if account == nil || account.Count == 0 {
		return "", false
	}
	if w.Exceeded(account) {
		return condition.Shorten(Describe(account), condition.MaxMessage), true
	}
	for _, pod := range pods.Of(w.Workload, w.Role).Objects() {
		if workload.WaitsFor(pod, workload.CrashLoopBackOff) {
			return condition.Shorten(workload.WhyNotReady(pod), condition.MaxMessage), true
		}
	}
	return "", false
}

// Probation returns how long pods that have crashed must be watched, so that they do not pass between two crashes.
func (w Watch) Probation() (pause time.Duration) {
	const least, most = 10 * time.Second, 5 * time.Minute
	if !w.counts() {
		return 0
	}
	for _, r := range w.all() {
		if !r.Imposed {
			pause = max(pause, least, min(2*r.Ran, most))
		}
	}
	return pause
}

// Suspects reports whether a restart has yet to be blamed or excused.
func Suspects(account *v1alpha1.RestartStatus) bool {
	return account != nil && account.SuspectTime != nil
}

// Forgiven returns an account whose count starts again, for a release that has succeeded with it.
func Forgiven(account *v1alpha1.RestartStatus) *v1alpha1.RestartStatus {
	if account == nil {
		return nil
	}
	forgiven := *account
	forgiven.Count = 0
	forgiven.Cause = ""
	forgiven.SuspectTime = nil
	return &forgiven
}

// Describe words the count and the last cause.
func Describe(account *v1alpha1.RestartStatus) string {
	if account.Count == 1 {
		return "1 restart: " + account.Cause
	}
	return fmt.Sprintf("%d restarts; the last: %s", account.Count, account.Cause)
}

// Note is for the end of a message.
func Note(account *v1alpha1.RestartStatus) string {
	if account == nil || account.Count == 0 {
		return ""
	}
	return "; " + Describe(account)
}
