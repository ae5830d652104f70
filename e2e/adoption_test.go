package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/program"
)

func (s site) uids() (uids []types.UID) {
	for _, pod := range s.livePods() {
		uids = append(uids, pod.UID)
	}
	return uids
}

// replicaSetOf returns a ManifestWorkReplicaSet with the app's template, and starts OCM's own controller for it.
func replicaSetOf(a *app) client.Object {
	GinkgoHelper()
	if os.Getenv("OCM_BIN") == "" {
		Skip("needs OCM's own controller: set OCM_BIN")
	}
	listen, err := program.FreeAddress()
	Expect(err).NotTo(HaveOccurred())
	manager := exec.Command(filepath.Join(os.Getenv("OCM_BIN"), "work"), "manager", "--kubeconfig="+fleet.Kubeconfig("hub"), "--namespace=default",
		"--disable-leader-election", "--listen="+listen, "--feature-gates=ManifestWorkReplicaSet=true")
	manager.Env = []string{"TMPDIR=" + GinkgoT().TempDir()}
	stop, err := program.Start(manager, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(stop)
	return &workv1alpha1.ManifestWorkReplicaSet{ObjectMeta: a.meta(), Spec: workv1alpha1.ManifestWorkReplicaSetSpec{
		ManifestWorkTemplate: a.fullSpec().ManifestWorkTemplate, PlacementRefs: []workv1alpha1.LocalPlacementReference{{Name: a.name, RolloutStrategy: a.spec.PlacementRefs[0].RolloutStrategy}},
	}}
}

func workOf(a *app) client.Object {
	return &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: cluster1, Name: a.name}, Spec: a.fullSpec().ManifestWorkTemplate}
}

var _ = Describe("Adoption", func() {
	DescribeTable("keeps every pod and endpoint (I2) in taking over from", func(predecessor func(*app) client.Object) {
		a := newApp(cluster1)
		a.configure()
		a.add(newService(a.name, "web"))
		web, old := a.on(cluster1), predecessor(a)
		create(fleet.Hub, old)
		Eventually(web.running).Should(Equal(pods{v1: 5}))
		endpoints := func() ([]discoveryv1.EndpointSlice, error) {
			var list discoveryv1.EndpointSliceList
			err := web.client().List(ctx, &list, client.InNamespace(a.name))
			return list.Items, err
		}
		Eventually(endpoints).Should(ConsistOf(HaveField("Endpoints", And(HaveLen(5), HaveEach(HaveField("Conditions.Ready", HaveValue(BeTrue())))))))
		before, err := endpoints()
		Expect(err).NotTo(HaveOccurred())
		uids := web.uids()

		a.install()
		Expect(fleet.Hub.Delete(ctx, old)).To(Succeed())
		Eventually(web.deployment()).Should(HaveField("OwnerReferences", HaveLen(1)))
		namespace := handleOf[corev1.Namespace](web.client(), "", a.name)
		Eventually(namespace).Should(HaveField("OwnerReferences", HaveLen(1)))
		Consistently(namespace).Should(HaveField("DeletionTimestamp", BeNil()))
		Consistently(web.uids).Should(ConsistOf(uids))
		Expect(endpoints()).To(ConsistOf(And(HaveField("UID", before[0].UID), HaveField("Generation", before[0].Generation))))

		Eventually(func() (string, error) {
			return fleet.Kubectl(ctx, "hub", "", "get", "manifestworks", "-n", cluster1, "-o=name")
		}).Should(
			WithTransform(func(names string) int { return strings.Count(names, "/"+a.name) }, Equal(1)))
		a.submit(v2)
		Eventually(a.rollout).Should(beReady("revision 2"))
		Expect(web.reading("mode")()).To(Equal(pods{"one": 5}))
		Expect(namespace()).To(HaveField("OwnerReferences", BeEmpty()), "with no other owner left, it is orphaned as usual")
	}, Entry("a ManifestWork", workOf), Entry("a ManifestWorkReplicaSet", replicaSetOf))
})
