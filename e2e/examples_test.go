package e2e_test

import (
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// applied holds the examples that will be deleted after their spec.
var applied = map[string]bool{}

// applyExample applies a file with kubectl, after replacing pairs of strings in it. No spec waits out a pause of a minute.
func applyExample(cluster, file string, replacements ...string) {
	GinkgoHelper()
	path := "../manifests/examples/" + file
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	replacements = append(replacements, ", pause: 1m", "")
	Expect(fleet.Kubectl(ctx, cluster, strings.NewReplacer(replacements...).Replace(string(content)), "apply", "--filename", "-")).Error().NotTo(HaveOccurred())
	if !applied[file] {
		applied[file] = true
		DeferCleanup(func() { kubectl(cluster, "delete", "--filename", path) })
	}
}

var _ = Describe("The examples", func() {
	It("web.yaml installs, releases, and stops a broken version at one pod", func() {
		const image = "example.com/web:v1"
		rollout := handleOf[v1alpha1.FleetRollout](fleet.Hub, metav1.NamespaceDefault, "web")
		applyExample("hub", "web.yaml")
		Eventually(rollout).Should(beReady("revision 1: 4 of 4 clusters succeeded"))

		applyExample("hub", "web.yaml", image, v2)
		Eventually(rollout).Should(beReady("revision 2: 4 of 4 clusters succeeded"))
		Expect(kubectl("hub", "get", "fro")).To(MatchRegexp(`NAME +REVISION +CLUSTERS +SUCCEEDED +FAILED +STATE .*\n(.*\n)*web +2 +4 +4 +0 +Succeeded`))

		applyExample("hub", "web.yaml", image, broken, "progressDeadline: 30s", "progressDeadline: "+shortDeadline.String())
		Eventually(rollout).Should(beStalled(v1alpha1.ReasonHalted,
			"cluster1: web: batch 1 of 3", "not Ready (ContainersNotReady)", "reverted", "fleetwave retry web"))
		Expect(rollout.now().Status.Summary).To(Equal(v1alpha1.ClusterCounts{Total: 4, Failed: 1, Waiting: 3}))
		for cluster, bad := range map[string]int{cluster1: 1, cluster2: 0, cluster3: 0, cluster4: 0} {
			web := site{Cluster: cluster, Namespace: metav1.NamespaceDefault, Name: "web"}
			Eventually(web.running).Should(Equal(pods{v2: 10}))
			history := web.history()
			Expect(history.Created(v2)).To(Equal(10), "each pod is replaced once")
			Expect(history.Created(broken)).To(Equal(bad), cluster)
			Expect(history.Since(v2).FewestReady()).To(Equal(10))
		}
		Eventually(func() string { return kubectl("hub", "events", "--for", "fleetrollout/web") }).Should(
			say("AttemptStarted", "WaveOpened", "Succeeded", "ClusterFailed", "Halted"))
	})

	It("plan.yaml moves one pod at a time as far as its batchPartition", func() {
		const image = "example.com/search:v1"
		search := site{Cluster: cluster2, Namespace: metav1.NamespaceDefault, Name: "search"}
		release := handleOf[v1alpha1.BatchRelease](search.client(), search.Namespace, search.Name)
		DeferCleanup(func() { kubectl(cluster2, "delete", "deployment", search.Name) })
		applyExample(cluster2, "plan.yaml")
		Eventually(release).Should(beReady())

		applyExample(cluster2, "plan.yaml", image, v2)
		Eventually(release).Should(be(v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, "batch 1 of 3", "batchPartition is 0"))
		Eventually(search.running).Should(Equal(pods{image: 6, v2: 3}))
		history := search.history()
		Expect(history.FirstWithReady(v2, 3).Seen).To(BeTemporally(">", history.Since(v2)[0].Seen.Add(1500*time.Millisecond)))

		applyExample(cluster2, "plan.yaml", image, v2, "batchPartition: 0", "batchPartition: 2")
		Eventually(release).Should(And(beReady("3 batches"), HaveField("Status.RolloutStrategy", v1alpha1.DecreaseFirst)))
	})

	It("kinds.yaml releases a StatefulSet and a DaemonSet across the fleet", func() {
		rollout := handleOf[v1alpha1.FleetRollout](fleet.Hub, metav1.NamespaceDefault, "store")
		applyExample("hub", "kinds.yaml")
		Eventually(rollout).Should(beReady("revision 1: 4 of 4"))

		applyExample("hub", "kinds.yaml", "example.com/store:v1", v2, "example.com/cache:v1", v2)
		Eventually(rollout).Should(beReady("revision 2: 4 of 4"))
		for _, name := range []string{"store", "cache"} {
			workload := site{Cluster: cluster3, Namespace: metav1.NamespaceDefault, Name: name}
			Expect(workload.running()).To(Equal(pods{v2: 3}))
			Expect(workload.history().Created(v2)).To(Equal(3))
		}
		Expect(kubectl(cluster3, "get", "pods", "--output=name", "--selector=app=store,"+v1alpha1.BatchLabel+"=1")).To(Equal("pod/store-0\n"))
	})

	It("batchrelease.yaml works on one cluster with no hub", func() {
		api := site{Cluster: cluster2, Namespace: metav1.NamespaceDefault, Name: "api"}
		release := handleOf[v1alpha1.BatchRelease](api.client(), api.Namespace, api.Name)
		DeferCleanup(func() { kubectl(cluster2, "delete", "deployment", api.Name) })
		applyExample(cluster2, "batchrelease.yaml")
		Eventually(release).Should(beReady())

		applyExample(cluster2, "batchrelease.yaml", "example.com/api:v1", v2)
		Eventually(release).Should(beReady("released in 2 batches"))
		Eventually(api.running).Should(Equal(pods{v2: 4}))
		Expect(kubectl(cluster2, "explain", "batchrelease.spec.rolloutPlan.rolloutBatches.pause")).To(ContainSubstring("must stay ready"))
	})
})
