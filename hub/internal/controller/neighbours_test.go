package controller_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestOfRolloutsThatBeginAtOnceOnlyOneSendsAnObject(t *testing.T) {
	h := idleHub(t, "a")
	names := []string{"blue", "green", "red", "white"}
	for _, name := range names {
		rollout := plain(name)
		rollout.Name = name
		h.submit(rollout, allAtOnce)
	}
	// Every worker then has the time to read the works before any is created.
	h.beforeWrite.Store(new(func() error {
		time.Sleep(50 * time.Millisecond)
		return h.ctx.Err()
	}))
	h.start(shortGrace)

	h.Eventually(func(g Gomega) (waiting int) {
		var rollouts v1alpha1.FleetRolloutList
		g.Expect(admin.List(h.ctx, &rollouts, client.InNamespace(h.Namespace))).To(Succeed())
		for _, rollout := range rollouts.Items {
			if overlaps := rollout.Status.Overlaps; len(overlaps) == 1 && overlaps[0].State == v1alpha1.OverlapWaiting {
				waiting++
			}
		}
		return waiting
	}).Should(Equal(len(names) - 1))
	var works workv1.ManifestWorkList
	h.Expect(admin.List(h.ctx, &works, client.MatchingLabels{v1alpha1.RolloutNamespaceLabel: h.Namespace})).To(Succeed())
	h.Expect(works.Items).To(HaveLen(1))
}
