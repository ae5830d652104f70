package e2e_test

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// applyExample applies a file with kubectl, after replacing pairs of strings in it.
func applyExample(cluster, file string, replacements ...string) {
	GinkgoHelper()
	path := "../manifests/examples/" + file
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(fleet.Kubectl(ctx, cluster, strings.NewReplacer(replacements...).Replace(string(content)), "apply", "--filename", "-")).Error().NotTo(HaveOccurred())
	if len(replacements) == 0 {
		DeferCleanup(func() { kubectl(cluster, "delete", "--filename", path) })
	}
}

var _ = Describe("The examples", func() {
	It("web.yaml installs, releases, and stops a broken version at one pod", func() {
		const image = "example.com/web:v1"
		rollout := handleOf[v1alpha1.FleetRollout](fleet.Hub, metav1.NamespaceDefault, "web")
		applyExample("hub", "web.yaml")
		Eventually(rollout).Should(beReady("revision 1: 3 of 3 clusters succeeded"))

		applyExample("hub", "web.yaml", image, v2)
		Eventually(rollout).Should(beReady("revision 2: 3 of 3 clusters succeeded"))
		Expect(kubectl("hub", "get", "fro")).To(MatchRegexp(`NAME +REVISION +CLUSTERS +SUCCEEDED +FAILED +STATE .*\n(.*\n)*web +2 +3 +3 +0 +Succeeded`))

		applyExample("hub", "web.yaml", image, broken, "progressDeadline: 30s", "progressDeadline: "+shortDeadline.String())
		Eventually(rollout).Should(beStalled(v1alpha1.ReasonHalted,
			"cluster1: web: batch 1 of 3", "not Ready (ContainersNotReady)", "reverted", v1alpha1.RetryAnnotation))
		Expect(rollout.now().Status.Summary).To(Equal(v1alpha1.ClusterCounts{Total: 3, Failed: 1, Waiting: 2}))
		for cluster, bad := range map[string]int{cluster1: 1, cluster2: 0, cluster3: 0} {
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
