package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var (
	clustersHeld = describe("clusters_held", "Clusters that wait for a RolloutPolicy or for another rollout.", "kind", "policy")
	heldUntil    = describe("held_until_timestamp_seconds", "When the first of those waits ends, if that is known.", "kind", "policy")
	unconfirmed  = describe("pauses_unconfirmed", "Releases that a stop switch has paused, and that have not confirmed it.", "policy")
	glassBroken  = describe("glass_broken", "Is 1 while a RolloutExemption frees the attempt from policies, and otherwise has no series.")
)

type waitKey struct {
	kind   v1alpha1.HoldKind
	policy string
}

// wait sums up the holds of one kind and one policy, over all stages.
type wait struct {
	clusters int64
	until    *metav1.Time
}

func waitsOf(holds []v1alpha1.Hold) map[waitKey]wait {
	waits := map[waitKey]wait{}
	for _, hold := range holds {
		namesNoPolicy := hold.Kind == v1alpha1.HoldDependency || hold.Kind == v1alpha1.HoldInstallApproval
		if hold.ClusterCount == 0 || hold.Policy == "" && !namesNoPolicy {
			continue
		}
		key := waitKey{hold.Kind, hold.Policy}
		sum := waits[key]
		sum.clusters += int64(hold.ClusterCount)
		if sum.until == nil || hold.Until.Before(sum.until) {
			sum.until = hold.Until
		}
		waits[key] = sum
	}
	return waits
}

// collectWaits gives nothing for a rollout that no policy selects, and that depends on no other.
func collectWaits(status *v1alpha1.FleetRolloutStatus, gauge func(*prometheus.Desc, int64, ...string)) {
	for key, sum := range waitsOf(status.Holds) {
		gauge(clustersHeld, sum.clusters, string(key.kind), key.policy)
		if sum.until != nil {
			gauge(heldUntil, sum.until.Unix(), string(key.kind), key.policy)
		}
	}
	if status.ChangeControl != nil {
		for _, suspension := range status.ChangeControl.Suspensions {
			gauge(unconfirmed, int64(suspension.Unconfirmed), suspension.Policy)
		}
	}
	if glass := status.Actions.BrokenGlass; glass != nil && !glass.Ended {
		gauge(glassBroken, 1)
	}
}
