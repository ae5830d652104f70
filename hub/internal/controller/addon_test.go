package controller_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/controller"
)

func TestAClusterWithNoAgentIsNamedAndSentNothing(t *testing.T) {
	h := newHub(t, "a b c")
	h.install(released("v1"))
	h.delete(h.addOn("a"))
	h.setAgent("b", false)
	h.restart()
	h.submit(released("v2"), oneByOne)
	h.pass("v2", "c")
	h.expectState(reconciling, v1alpha1.ReasonBlocked,
		"has no agent; give it one with: clusteradm addon enable --names fleetwave --clusters "+h.cluster("a"))
	h.Expect(h.rollout().Status.Clusters).To(
		ContainElement(And(HaveField("Name", h.cluster("b")), HaveField("Message", ContainSubstring("agent is not available")))))
	h.expectOn("v2", "c")

	h.setAgent("a", true)
	h.await("v2", "a")
	h.delete(h.addOn("a"))
	h.expectState(reconciling, v1alpha1.ReasonBlocked, "1 progressing, 1 waiting; "+h.cluster("a")+": has no agent")
}

func TestWithoutReleasesNoAgentIsNeeded(t *testing.T) {
	h := idleHub(t, "a")
	h.delete(h.addOn("a"))
	h.start(shortGrace)
	h.install(plain("v1"))
}

func TestAClustersCredentialReachesOnlyItsOwnReportsWhileItHasTheAddOn(t *testing.T) {
	h := idleHub(t, "a b")
	own := h.cluster("a")
	other := h.cluster("b")
	options := controller.ManagerOptions()
	options.Metrics.BindAddress = "0"
	options.Controller.SkipNameValidation = ptr.To(true)
	options.Cache.DefaultNamespaces = map[string]cache.Config{own: {}, other: {}}
	manager, err := ctrl.NewManager(asHub, options)
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(addon.Setup(manager)).To(Succeed())
	h.run(manager)

	agent, err := impersonating(
		"agent", "system:open-cluster-management:cluster:"+own+":addon:fleetwave", "system:open-cluster-management:addon:fleetwave")
	h.Expect(err).NotTo(HaveOccurred())
	report := func(cluster string) *v1alpha1.ClusterRolloutStatus {
		return &v1alpha1.ClusterRolloutStatus{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: "store"}}
	}
	list := func(ctx context.Context, cluster string) error {
		return agent.List(ctx, &v1alpha1.ClusterRolloutStatusList{}, client.InNamespace(cluster))
	}
	forbidden := MatchError(apierrors.IsForbidden, "IsForbidden")
	h.Eventually(agent.Create).WithArguments(h.ctx, report(own)).Should(Succeed())
	h.Expect(agent.Create(h.ctx, report(other))).To(forbidden)
	h.Expect(list(h.ctx, other)).To(forbidden)

	h.delete(h.addOn("a"))
	h.Eventually(list).WithArguments(h.ctx, own).Should(forbidden)
	h.Expect(admin.Get(h.ctx, client.ObjectKeyFromObject(report(own)), report(own))).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
}
