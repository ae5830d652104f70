package contract_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

var _ = Describe("A cluster that is cut off", func() {
	It("becomes unreachable, keeps running, and catches up when healed", func() {
		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "cluster1"}}
		spec := clusterv1beta1.PlacementSpec{Predicates: where("name", "cluster1", "cluster2")}
		strict := place("default", spec)
		spec.Tolerations = tolerateUnreachable
		tolerant := place("default", spec)
		Eventually(selected(strict)).Should(ConsistOf("cluster1", "cluster2"))
		config := configMap(newNamespace(spoke), "late", "v1")
		addon := connect(dir, "cluster1-agent-hub")

		DeferCleanup(func() { sandbox("heal", "--dir", dir, "cluster1") })
		for range 2 {
			sandbox("cut", "--dir", dir, "cluster1")
		}
		began := time.Now()
		work := send(workOf(config))
		Eventually(latest(hub, cluster), "15s").Should(And(
			haveCondition(clusterv1.ManagedClusterConditionAvailable, "Unknown"),
			HaveField("Spec.Taints", ConsistOf(HaveField("Key", clusterv1.ManagedClusterTaintUnreachable))),
		))
		AddReportEntry("unreachable after", time.Since(began))
		Eventually(selected(strict)).Should(ConsistOf("cluster2"))
		Expect(selected(tolerant)()).To(ConsistOf("cluster1", "cluster2"))
		Expect(exists(spoke, config)()).To(BeFalse())

		// Any answer at all, a refusal included, shows that the hub was reached.
		answered := make(chan error, 1)
		go func() { answered <- addon.List(ctx, &corev1.NamespaceList{}) }()
		Consistently(answered, "300ms").ShouldNot(Receive())

		sandbox("heal", "--dir", dir, "cluster1")
		began = time.Now()
		Eventually(answered).Should(Receive(MatchError(ContainSubstring("forbidden"))))
		Eventually(selected(strict), "15s").Should(ConsistOf("cluster1", "cluster2"))
		awaitApplied(work)
		AddReportEntry("caught up after", time.Since(began))
		Expect(exists(spoke, config)()).To(BeTrue())
	})
})
