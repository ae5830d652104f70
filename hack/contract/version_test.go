package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("A ManagedCluster", func() {
	It("has the version of its Kubernetes", func() {
		var cluster clusterv1.ManagedCluster
		Expect(hub.Get(ctx, client.ObjectKey{Name: "cluster1"}, &cluster)).To(Succeed())
		Expect(cluster.Status.Version.Kubernetes).To(MatchRegexp(`^v1\.\d+\.\d+`))
	})
})
