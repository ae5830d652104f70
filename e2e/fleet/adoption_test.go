package fleet_test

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
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/program"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

// replicaSetOf returns a ManifestWorkReplicaSet with the app's template, and starts OCM's own controller for it.
func replicaSetOf(a *app.App) client.Object {
	GinkgoHelper()
	if os.Getenv("OCM_BIN") == "" {
		Skip("needs OCM's own controller: set OCM_BIN")
	}
	listen, err := program.FreeAddress()
	Expect(err).NotTo(HaveOccurred())
	manager := exec.Command(filepath.Join(os.Getenv("OCM_BIN"), "work"), "manager", "--kubeconfig="+bed.Fleet.Kubeconfig("hub"),
		"--namespace=default", "--disable-leader-election", "--listen="+listen, "--feature-gates=ManifestWorkReplicaSet=true")
	manager.Env = []string{"TMPDIR=" + GinkgoT().TempDir()}
	stop, err := program.Start(manager, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(stop)
	return &workv1alpha1.ManifestWorkReplicaSet{ObjectMeta: a.Meta(), Spec: workv1alpha1.ManifestWorkReplicaSetSpec{
		ManifestWorkTemplate: a.FullSpec().ManifestWorkTemplate,
		PlacementRefs:        []workv1alpha1.LocalPlacementReference{{Name: a.Name, RolloutStrategy: a.Spec.PlacementRefs[0].RolloutStrategy}},
	}}
}

func workOf(a *app.App) client.Object {
	return &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: cluster1, Name: a.Name}, Spec: a.FullSpec().ManifestWorkTemplate}
}

var _ = Describe("Adoption", func() {
	DescribeTable("keeps every pod and endpoint in taking over from", func(predecessor func(*app.App) client.Object) {
		a := app.New(cluster1)
		a.Configure()
		a.Add(sample.Service(a.Name, "web"))
		web := a.On(cluster1)
		old := predecessor(a)
		bed.Create(bed.Fleet.Hub, old)
		Eventually(web.Running).Should(Equal(pods{v1: 5}))
		endpoints := func() ([]discoveryv1.EndpointSlice, error) {
			var list discoveryv1.EndpointSliceList
			err := web.Client().List(ctx, &list, client.InNamespace(a.Name))
			return list.Items, err
		}
		Eventually(endpoints).Should(
			ConsistOf(HaveField("Endpoints", And(HaveLen(5), HaveEach(HaveField("Conditions.Ready", HaveValue(BeTrue())))))))
		before, err := endpoints()
		Expect(err).NotTo(HaveOccurred())
		uids := web.UIDs()

		a.Install()
		Expect(bed.Fleet.Hub.Delete(ctx, old)).To(Succeed())
		Eventually(web.Deployment()).Should(HaveField("OwnerReferences", HaveLen(1)))
		namespace := handle.Of[corev1.Namespace](web.Client(), "", a.Name)
		Eventually(namespace).Should(HaveField("OwnerReferences", HaveLen(1)))
		Consistently(namespace).Should(HaveField("DeletionTimestamp", BeNil()))
		Consistently(web.UIDs).Should(ConsistOf(uids))
		Expect(endpoints()).To(ConsistOf(And(HaveField("UID", before[0].UID), HaveField("Generation", before[0].Generation))))

		Eventually(func() (string, error) {
			return bed.Fleet.Kubectl(ctx, "hub", "", "get", "manifestworks", "-n", cluster1, "-o=name")
		}).Should(
			WithTransform(func(names string) int { return strings.Count(names, "/"+a.Name) }, Equal(1)))
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		Expect(web.Reading("mode")()).To(Equal(pods{"one": 5}))
		Expect(namespace()).To(HaveField("OwnerReferences", BeEmpty()), "with no other owner left, it is orphaned as usual")
	}, Entry("a ManifestWork", workOf), Entry("a ManifestWorkReplicaSet", replicaSetOf))
})
