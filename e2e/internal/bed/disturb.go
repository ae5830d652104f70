package bed

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
)

// Stop ends a process until the returned function is called, or the spec ends. The spec must be Serial.
func Stop(process string) (start func()) {
	GinkgoHelper()
	return disturb("stop", "start", process)
}

// Cut parts a cluster from the hub until the returned function is called, or the spec ends. The spec must be Serial.
func Cut(cluster string) (heal func()) {
	GinkgoHelper()
	mend := disturb("cut", "heal", cluster)
	heal = func() {
		mend()
		Eventually(handle.Of[clusterv1.ManagedCluster](Fleet.Hub, "", cluster)).Should(
			And(be.WithCondition(clusterv1.ManagedClusterConditionAvailable), HaveField("Spec.Taints", BeEmpty())))
	}
	DeferCleanup(heal)
	return heal
}

func disturb(do, undo, name string) func() {
	GinkgoHelper()
	Expect(CurrentSpecReport().IsSerial).To(BeTrue(), "other specs share %s: mark this one Serial to %s it", name, do)
	Expect(Fleet.Run(Ctx, do, name)).To(Succeed())
	mend := func() { Expect(Fleet.Run(Ctx, undo, name)).To(Succeed()) }
	DeferCleanup(mend)
	return mend
}

// LabelCluster gives a cluster labels, such as "env=staging", until the spec ends. Specs that use the same key must not run side
// by side.
func LabelCluster(cluster string, labels ...string) {
	GinkgoHelper()
	Kubectl("hub", append([]string{"label", "--overwrite", "managedcluster", cluster}, labels...)...)
	removal := []string{"label", "managedcluster", cluster}
	for _, label := range labels {
		key, _, _ := strings.Cut(label, "=")
		removal = append(removal, key+"-")
	}
	DeferCleanup(func() { Kubectl("hub", removal...) })
}
