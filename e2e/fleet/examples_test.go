package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/example"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

var _ = Describe("The examples", func() {
	It("web.yaml installs, releases, and stops a broken version at one pod", SpecPriority(1), func() {
		const image = "example.com/web:v1"
		bed.Own("web")
		rollout := handle.Of[v1alpha1.FleetRollout](bed.Fleet.Hub, metav1.NamespaceDefault, "web")
		example.Apply("hub", "web.yaml")
		Eventually(rollout).Should(be.Ready("revision 1: 4 of 4 clusters succeeded"))

		example.Apply("hub", "web.yaml", image, v2)
		Eventually(rollout).Should(be.Ready("revision 2: 4 of 4 clusters succeeded"))
		Expect(bed.Kubectl("hub", "get", "fro")).To(
			MatchRegexp(`NAME +REVISION +CLUSTERS +SUCCEEDED +FAILED +STATE .*\n(.*\n)*web +2 +4 +4 +0 +Succeeded`))

		example.Apply("hub", "web.yaml", image, broken, "progressDeadline: 30s", "progressDeadline: "+sample.ShortDeadline.String())
		Eventually(rollout).Should(be.Stalled(v1alpha1.ReasonHalted,
			"cluster1: web: batch 1 of 3", "not Ready (ContainersNotReady)", "reverted", "fleetwave retry web"))
		Expect(rollout.Now().Status.Summary).To(Equal(v1alpha1.ClusterCounts{Total: 4, Failed: 1, Waiting: 3}))
		for cluster, bad := range map[string]int{cluster1: 1, cluster2: 0, cluster3: 0, cluster4: 0} {
			web := site.InDefault(cluster, "web")
			Eventually(web.Running).Should(Equal(pods{v2: 10}))
			history := web.History()
			Expect(history.Created(v2)).To(Equal(10), "each pod is replaced once")
			Expect(history.Created(broken)).To(Equal(bad), cluster)
			Expect(history.Since(v2).FewestReady()).To(Equal(10))
		}
		Eventually(func() string { return bed.Kubectl("hub", "events", "--for", "fleetrollout/web") }).Should(
			be.Saying("AttemptStarted", "WaveOpened", "Succeeded", "ClusterFailed", "Halted"))
	})

	It("kinds.yaml releases a StatefulSet and a DaemonSet across the fleet", func() {
		bed.Own("store", "cache")
		rollout := handle.Of[v1alpha1.FleetRollout](bed.Fleet.Hub, metav1.NamespaceDefault, "store")
		example.Apply("hub", "kinds.yaml")
		Eventually(rollout).Should(be.Ready("revision 1: 4 of 4"))

		example.Apply("hub", "kinds.yaml", "example.com/store:v1", v2, "example.com/cache:v1", v2)
		Eventually(rollout).Should(be.Ready("revision 2: 4 of 4"))
		for _, name := range []string{"store", "cache"} {
			released := site.InDefault(cluster3, name)
			Expect(released.Running()).To(Equal(pods{v2: 3}))
			Expect(released.History().Created(v2)).To(Equal(3))
		}
		Expect(bed.Kubectl(cluster3, "get", "pods", "--output=name", "--selector=app=store,"+v1alpha1.BatchLabel+"=1")).To(Equal("pod/store-0\n"))
	})
})
