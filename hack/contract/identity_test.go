package contract_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

var _ = Describe("Credentials", func() {
	connectWith := func(kubeconfig string) client.Client {
		c, err := kube.NewClient(kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		Expect(v1alpha1.AddToScheme(c.Scheme())).To(Succeed())
		return c
	}

	It("let a cluster's add-on reach its own reports and no other's", func() {
		one := connectWith(filepath.Join(dir, "cluster1-agent-hub.kubeconfig"))
		two := connectWith(filepath.Join(dir, "cluster2-agent-hub.kubeconfig"))
		report := func(cluster, name string) *v1alpha1.ClusterRolloutStatus {
			return &v1alpha1.ClusterRolloutStatus{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: name}}
		}
		Expect(one.Create(ctx, report("cluster1", "own"), client.DryRunAll)).To(Succeed())
		Expect(one.List(ctx, &v1alpha1.ClusterRolloutStatusList{}, client.InNamespace("cluster1"))).To(Succeed())
		Expect(two.Create(ctx, report("cluster2", "own"), client.DryRunAll)).To(Succeed())

		theirs := report("cluster2", "theirs")
		theirs.ResourceVersion = "1"
		forbidden := MatchError(apierrors.IsForbidden, "Forbidden")
		Expect(one.Get(ctx, client.ObjectKeyFromObject(theirs), theirs)).To(forbidden)
		Expect(one.List(ctx, &v1alpha1.ClusterRolloutStatusList{}, client.InNamespace("cluster2"))).To(forbidden)
		Expect(one.List(ctx, &v1alpha1.ClusterRolloutStatusList{})).To(forbidden)
		Expect(one.Create(ctx, report("cluster2", "forged"))).To(forbidden)
		Expect(one.Update(ctx, theirs)).To(forbidden)
		Expect(one.Delete(ctx, theirs)).To(forbidden)
		Expect(one.List(ctx, &workv1.ManifestWorkList{}, client.InNamespace("cluster1"))).To(forbidden)
	})

	DescribeTable("are a service account's or the add-on's, never an admin's", func(pattern, flag, user string) {
		var command string
		Expect(processesIn(dir)).To(ContainElement(MatchRegexp(pattern), &command))
		_, rest, found := strings.Cut(command, " "+flag+" ")
		Expect(found).To(BeTrue(), command)
		kubeconfig, _, _ := strings.Cut(rest, " --")
		review := &authenticationv1.SelfSubjectReview{}
		Expect(connectWith(kubeconfig).Create(ctx, review)).To(Succeed())
		Expect(review.Status.UserInfo.Username).To(Equal(user))
		Expect(review.Status.UserInfo.Groups).NotTo(ContainElement("system:masters"))
	},
		Entry(nil, "/fleetwave-hub ", "--kubeconfig", "system:serviceaccount:fleetwave-system:fleetwave-hub"),
		Entry(nil, "/fleetwave-agent .*cluster2", "--kubeconfig", "system:serviceaccount:open-cluster-management-agent-addon:fleetwave-agent"),
		Entry(nil, "/fleetwave-agent .*cluster2", "--hub-kubeconfig",
			"system:open-cluster-management:cluster:cluster2:addon:fleetwave:agent:fleetwave-agent"),
	)
})
