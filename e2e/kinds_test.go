package e2e_test

import (
	"fmt"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	kruisev1alpha1 "github.com/openkruise/kruise-api/apps/v1alpha1"
	kruisev1beta1 "github.com/openkruise/kruise-api/apps/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// kind is a kind of workload, with one strategy of its own.
type kind struct {
	// like returns a workload with a Deployment's name, template and size.
	like func(*appsv1.Deployment) client.Object
	// floor is the fewest Ready pods that a release of ten may leave.
	floor int
	// onNodes is true if the size is a number of nodes.
	onNodes bool
}

var (
	deployments = kind{floor: 10, like: func(d *appsv1.Deployment) client.Object { return d.DeepCopy() }}

	statefulSets         = statefulSetsWith(appsv1.OrderedReadyPodManagement)
	parallelStatefulSets = statefulSetsWith(appsv1.ParallelPodManagement)

	daemonSets = daemonSetsWith(appsv1.RollingUpdateDaemonSet{MaxUnavailable: ptr.To(intstr.FromInt32(2))})

	cloneSets        = cloneSetsWith(8, kruisev1alpha1.CloneSetUpdateStrategy{})
	surgingCloneSets = cloneSetsWith(10, kruisev1alpha1.CloneSetUpdateStrategy{MaxSurge: ptr.To(intstr.FromInt32(3))})

	advancedSets          = advancedSetsWith(9, appsv1.OrderedReadyPodManagement, nil)
	unorderedAdvancedSets = advancedSetsWith(8, appsv1.ParallelPodManagement, &kruisev1beta1.RollingUpdateStatefulSetStrategy{
		MaxUnavailable: ptr.To(intstr.FromInt32(2)), UnorderedUpdate: &kruisev1beta1.UnorderedUpdateStrategy{},
	})
)

func kindOf(floor int, build func(*appsv1.Deployment) client.Object) kind {
	return kind{floor: floor, like: func(d *appsv1.Deployment) client.Object { return build(d).DeepCopyObject().(client.Object) }}
}

func statefulSetsWith(policy appsv1.PodManagementPolicyType) kind {
	return kindOf(9, func(d *appsv1.Deployment) client.Object {
		return &appsv1.StatefulSet{ObjectMeta: d.ObjectMeta, Spec: appsv1.StatefulSetSpec{
			Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template, PodManagementPolicy: policy,
		}}
	})
}

func cloneSetsWith(floor int, strategy kruisev1alpha1.CloneSetUpdateStrategy) kind {
	return kindOf(floor, func(d *appsv1.Deployment) client.Object {
		return &kruisev1alpha1.CloneSet{ObjectMeta: d.ObjectMeta, Spec: kruisev1alpha1.CloneSetSpec{
			Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template, UpdateStrategy: strategy,
		}}
	})
}

func advancedSetsWith(floor int, policy appsv1.PodManagementPolicyType, strategy *kruisev1beta1.RollingUpdateStatefulSetStrategy) kind {
	return kindOf(floor, func(d *appsv1.Deployment) client.Object {
		return &kruisev1beta1.StatefulSet{ObjectMeta: d.ObjectMeta, Spec: kruisev1beta1.StatefulSetSpec{
			Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template, PodManagementPolicy: policy,
			UpdateStrategy: kruisev1beta1.StatefulSetUpdateStrategy{RollingUpdate: strategy},
		}}
	})
}

// daemonSetsWith run on the pool's nodes that have their namespace's label.
func daemonSetsWith(strategy appsv1.RollingUpdateDaemonSet) kind {
	k := kindOf(8, func(d *appsv1.Deployment) client.Object {
		template := d.Spec.Template
		template.Spec.NodeSelector = map[string]string{d.Namespace: "true"}
		template.Spec.Tolerations = append([]corev1.Toleration{{Key: "pool", Operator: corev1.TolerationOpExists}}, template.Spec.Tolerations...)
		return &appsv1.DaemonSet{ObjectMeta: d.ObjectMeta, Spec: appsv1.DaemonSetSpec{
			Selector: d.Spec.Selector, Template: template, UpdateStrategy: appsv1.DaemonSetUpdateStrategy{RollingUpdate: &strategy},
		}}
	})
	k.onNodes = true
	return k
}

// pool is 30 more nodes in the first cluster, whose taint keeps all but DaemonSets off.
var pool = sync.OnceValue(func() (nodes []*corev1.Node) {
	for i := range 30 {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("pool-%02d", i)}}
		node.Spec.Taints = []corev1.Taint{{Key: "pool", Effect: corev1.TaintEffectNoSchedule}}
		Expect(fleet.Clusters[cluster1].Create(ctx, node)).To(Succeed())
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		Eventually(handleOf[corev1.Node](fleet.Clusters[cluster1], "", node.Name)).Should(HaveField("Status.Conditions", Not(BeEmpty())))
	}
	return nodes
})

// resize scales the workload as someone other than its author would.
func (s *solo) resize(size int) {
	GinkgoHelper()
	if !s.kind.onNodes {
		patch := fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, size)
		Expect(s.client().Patch(ctx, s.kind.like(s.web), client.RawPatch(types.MergePatchType, patch))).To(Succeed())
		return
	}
	if len(s.livePods()) > 0 {
		s.excuse()
	}
	for i, node := range pool() {
		if want := fmt.Sprint(i < size); node.Labels[s.Namespace] != want && (i < size || node.Labels[s.Namespace] != "") {
			patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:%q}}}`, s.Namespace, want)
			Expect(s.client().Patch(ctx, node, client.RawPatch(types.MergePatchType, patch))).To(Succeed())
		}
	}
}
