package e2e_test

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/rand"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// app is a FleetRollout as its author keeps it. A spec changes the fields, and calls apply.
type app struct {
	// name is that of the FleetRollout, its Placement, and its namespace on the clusters.
	name      string
	web       *appsv1.Deployment
	manifests []client.Object
	spec      v1alpha1.FleetRolloutSpec
	rollout   handle[*v1alpha1.FleetRollout]
	placement handle[*clusterv1beta1.Placement]
}

// newApp releases five pods of web on the clusters, one cluster at a time.
func newApp(clusters ...string) *app {
	GinkgoHelper()
	name := newNamespaceName()
	a := &app{
		name: name, web: newDeployment(name, "web", 5),
		rollout:   handleOf[v1alpha1.FleetRollout](fleet.Hub, metav1.NamespaceDefault, name),
		placement: handleOf[clusterv1beta1.Placement](fleet.Hub, metav1.NamespaceDefault, name),
	}
	a.manifests = []client.Object{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, a.web}
	a.spec.Releases = []v1alpha1.Release{newRelease(a.web)}
	a.spec.PlacementRefs = []v1alpha1.Stage{{Name: name, RolloutStrategy: clusterv1alpha1.RolloutStrategy{
		Type: clusterv1alpha1.Progressive, Progressive: &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt32(1)},
	}}}
	create(fleet.Hub, &clusterv1beta1.Placement{ObjectMeta: a.meta(), Spec: clusterv1beta1.PlacementSpec{Predicates: only(clusters...)}})
	return a
}

func named(clusters ...string) metav1.LabelSelector {
	return metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "name", Operator: metav1.LabelSelectorOpIn, Values: clusters}}}
}

func only(clusters ...string) []clusterv1beta1.ClusterPredicate {
	return []clusterv1beta1.ClusterPredicate{{RequiredClusterSelector: clusterv1beta1.ClusterSelector{LabelSelector: named(clusters...)}}}
}

func (a *app) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: a.name}
}

// within names an object in the app's namespace on the clusters.
func (a *app) within(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: a.name, Name: name}
}

func (a *app) release() *v1alpha1.Release { return &a.spec.Releases[0] }

func (a *app) progressive() *clusterv1alpha1.RolloutProgressive {
	return a.spec.PlacementRefs[0].RolloutStrategy.Progressive
}

// setCanary puts a cluster in a decision group of that name.
func (a *app) setCanary(cluster string) {
	GinkgoHelper()
	a.placement.edit(fleet.Hub, func(p *clusterv1beta1.Placement) {
		p.Spec.DecisionStrategy.GroupStrategy.DecisionGroups = []clusterv1beta1.DecisionGroup{
			{GroupName: "canary", ClusterSelector: clusterv1beta1.GroupClusterSelector{LabelSelector: named(cluster)}},
		}
	})
	Eventually(a.placement).Should(HaveField("Status.DecisionGroups", HaveLen(2)))
}

// breakOn gives one cluster the broken image.
func (a *app) breakOn(cluster string) {
	a.spec.Overrides = []v1alpha1.Override{{ClusterSelector: new(named(cluster)), Target: v1alpha1.OverrideTarget{Kind: "Deployment"}, Patch: []v1alpha1.PatchOperation{
		{Op: "replace", Path: "/spec/template/spec/containers/0/image", Value: &apiextensionsv1.JSON{Raw: []byte(`"broken"`)}},
	}}}
}

func (a *app) add(objects ...client.Object) { a.manifests = append(a.manifests, objects...) }

func (a *app) drop(object client.Object) {
	a.manifests = slices.DeleteFunc(a.manifests, func(o client.Object) bool { return o == object })
}

func (a *app) fullSpec() v1alpha1.FleetRolloutSpec {
	spec := *a.spec.DeepCopy()
	for _, object := range a.manifests {
		spec.ManifestWorkTemplate.Workload.Manifests = append(spec.ManifestWorkTemplate.Workload.Manifests, workv1.Manifest{RawExtension: embed(object)})
	}
	return spec
}

// install creates the FleetRollout, and waits until the fleet runs it.
func (a *app) install() *app {
	GinkgoHelper()
	create(fleet.Hub, &v1alpha1.FleetRollout{ObjectMeta: a.meta(), Spec: a.fullSpec()})
	Eventually(a.rollout).Should(beReady())
	return a
}

func (a *app) apply() {
	GinkgoHelper()
	a.rollout.edit(fleet.Hub, func(r *v1alpha1.FleetRollout) { r.Spec = a.fullSpec() })
}

func (a *app) submit(image string) {
	GinkgoHelper()
	setImage(a.web, image)
	a.apply()
}

func (a *app) on(cluster string) site {
	return site{Cluster: cluster, Namespace: a.name, Name: a.web.Name}
}

func (a *app) reference() v1alpha1.RolloutReference {
	return v1alpha1.RolloutReference{Namespace: metav1.NamespaceDefault, Name: a.name}
}

func (a *app) work(cluster string) handle[*workv1.ManifestWork] {
	return handleOf[workv1.ManifestWork](fleet.Hub, cluster, a.reference().WorkName())
}

// resync makes the first cluster's work agent apply every manifest again, as it does by itself every few minutes.
func (a *app) resync() {
	GinkgoHelper()
	label := fmt.Appendf(nil, `{"metadata":{"labels":{"resync":%q}}}`, rand.String(8))
	Expect(fleet.Hub.Patch(ctx, a.work(cluster1).now(), client.RawPatch(types.MergePatchType, label))).To(Succeed())
}

func (a *app) report(cluster string) handle[*v1alpha1.ClusterRolloutStatus] {
	return handleOf[v1alpha1.ClusterRolloutStatus](fleet.Hub, cluster, a.reference().WorkName())
}

func (a *app) batchRelease(cluster string, index int) handle[*v1alpha1.BatchRelease] {
	return handleOf[v1alpha1.BatchRelease](fleet.Clusters[cluster], a.name, a.reference().ReleaseName(a.spec.Releases[index].WorkloadRef))
}

// untouched returns a check that a cluster has been sent nothing since.
func (a *app) untouched(cluster string) (expect func()) {
	GinkgoHelper()
	generation := a.work(cluster).now().Generation
	return func() {
		GinkgoHelper()
		Consistently(a.work(cluster)).Should(HaveField("Generation", generation))
	}
}
