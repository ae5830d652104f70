package long_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

// hubSecret makes one with an app's name and one key, and returns a function that changes its value.
func hubSecret(a *app.App, key, value string) (set func(string)) {
	GinkgoHelper()
	secret := &corev1.Secret{ObjectMeta: a.Meta(), Data: map[string][]byte{key: []byte(value)}}
	bed.Create(bed.Fleet.Hub, secret)
	return func(value string) {
		GinkgoHelper()
		handle.Of[corev1.Secret](bed.Fleet.Hub, secret.Namespace, secret.Name).Edit(bed.Fleet.Hub, func(s *corev1.Secret) {
			s.Data[key] = []byte(value)
		})
	}
}

var _ = Describe("A Secret in manifestsFrom", Label("sources"), func() {
	var a *app.App
	var rotate func(string)
	// keys returns the values on cluster1 and on cluster2.
	keys := func() (values []string, err error) {
		for _, cluster := range []string{cluster1, cluster2} {
			secret, err := handle.Of[corev1.Secret](bed.Fleet.Clusters[cluster], a.Name, "pager")()
			if err != nil {
				return nil, err
			}
			values = append(values, string(secret.Data["key"]))
		}
		return values, nil
	}
	// expectQueued changes the Secret, and checks that the rollout stays as it is.
	expectQueued := func(value string, state OmegaMatcher) {
		GinkgoHelper()
		Eventually(a.Rollout).Should(state)
		attempt := a.Rollout.Now().Status.Attempt
		rotate(value)
		Eventually(a.Rollout).Should(sourceIs(v1alpha1.SourceQueued))
		Consistently(a.Rollout).Should(HaveField("Status.Attempt", attempt))
		Eventually(a.Rollout).Should(state)
		Expect(keys()).NotTo(ContainElement(value))
	}
	soak := func(lasts time.Duration) {
		a.Progressive().MinSuccessTime.Duration = lasts
		a.Apply()
	}
	BeforeEach(func() {
		a = app.New(cluster1, cluster2)
		a.Web.Spec.Replicas = new(int32(2))
		rotate = hubSecret(a, "key", "first")
		a.Spec.ManifestsFrom = []v1alpha1.ManifestReference{
			{Kind: v1alpha1.SecretKind, Name: a.Name, As: v1alpha1.DeliveredName{Namespace: a.Name, Name: "pager"}},
		}
		a.Install()
		Expect(keys()).To(HaveExactElements("first", "first"))
	})

	It("changes in waves, waits for a running attempt, and stays when the hub's is deleted", func() {
		soak(time.Hour)
		rotate("second")
		Eventually(keys).Should(HaveExactElements("second", "first"))
		Consistently(keys).Should(HaveExactElements("second", "first"))
		soak(0)
		Eventually(a.Rollout).Should(be.Ready("revision 2: 2 of 2"))
		Expect(keys()).To(HaveExactElements("second", "second"))

		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		expectRunning(a, pods{v1: 1, v2: 1}, cluster1)
		expectQueued("third", be.Progressing("revision 3"))
		sample.HoldAt(a.Release(), 0)
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 4: 2 of 2"))
		Expect(keys()).To(HaveExactElements("third", "third"))
		Expect(a.On(cluster1).History().Created(v2)).To(Equal(2))

		expectUntouched := a.Untouched(cluster1)
		bed.Kubectl("hub", "delete", "secret", a.Name)
		Eventually(a.Rollout).Should(be.Reconciling(v1alpha1.ReasonSourceRetrying, "spec.manifestsFrom[0]", "does not exist"))
		expectUntouched()
		Expect(keys()).To(HaveExactElements("third", "third"))
	})

	It("ends no halt, rollback or undo, and keeps its newest value through them", func() {
		rotate("second")
		Eventually(a.Rollout).Should(be.Ready("revision 2: 2 of 2"))
		sample.FailSoon(a.Release())
		a.Submit(broken)
		expectQueued("third", be.Stalled(v1alpha1.ReasonHalted, cluster1))

		By("going out with a retry, which is then rolled back")
		a.Release().RolloutPlan.ProgressDeadline = nil
		a.Apply()
		bed.CLI(0, "hub", "", "retry", a.Name)
		Eventually(keys).Should(HaveExactElements("third", "second"))
		bed.CLI(0, "hub", "", "abort", a.Name)
		expectQueued("fourth", be.Stalled(v1alpha1.ReasonRolledBack))
		Expect(keys()).To(HaveExactElements("third", "second"))
		expectRunning(a, pods{v1: 2}, cluster1, cluster2)

		bed.CLI(0, "hub", "", "undo", a.Name, "1")
		expectQueued("fifth", be.Ready("revision 1: 2 of 2"))
	})
})
