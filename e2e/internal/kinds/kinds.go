// Package kinds turns a Deployment into each other kind of workload, so that one spec can run on them all.
package kinds

import (
	kruisev1alpha1 "github.com/openkruise/kruise-api/apps/v1alpha1"
	kruisev1beta1 "github.com/openkruise/kruise-api/apps/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kind is a kind of workload, with one strategy of its own.
type Kind struct {
	// Like returns a workload with a Deployment's name, template and size.
	Like func(*appsv1.Deployment) client.Object
	// Floor is the fewest Ready pods that a release of ten may leave.
	Floor int
	// OnNodes is true if the size is a number of nodes.
	OnNodes bool
}

// The kinds that the conformance specs cover.
var (
	Deployments = Kind{Floor: 10, Like: func(d *appsv1.Deployment) client.Object { return d.DeepCopy() }}

	StatefulSets         = statefulSetsWith(appsv1.OrderedReadyPodManagement)
	ParallelStatefulSets = statefulSetsWith(appsv1.ParallelPodManagement)

	DaemonSets = DaemonSetsWith(appsv1.RollingUpdateDaemonSet{MaxUnavailable: ptr.To(intstr.FromInt32(2))})

	CloneSets        = CloneSetsWith(8, kruisev1alpha1.CloneSetUpdateStrategy{})
	SurgingCloneSets = CloneSetsWith(10, kruisev1alpha1.CloneSetUpdateStrategy{MaxSurge: ptr.To(intstr.FromInt32(3))})

	AdvancedSets          = AdvancedSetsWith(9, appsv1.OrderedReadyPodManagement, nil)
	UnorderedAdvancedSets = AdvancedSetsWith(8, appsv1.ParallelPodManagement, &kruisev1beta1.RollingUpdateStatefulSetStrategy{
		MaxUnavailable: ptr.To(intstr.FromInt32(2)), UnorderedUpdate: &kruisev1beta1.UnorderedUpdateStrategy{},
	})
)

func kindOf(floor int, build func(*appsv1.Deployment) client.Object) Kind {
	return Kind{Floor: floor, Like: func(d *appsv1.Deployment) client.Object { return build(d).DeepCopyObject().(client.Object) }}
}

func statefulSetsWith(policy appsv1.PodManagementPolicyType) Kind {
	return kindOf(9, func(d *appsv1.Deployment) client.Object {
		return &appsv1.StatefulSet{ObjectMeta: d.ObjectMeta, Spec: appsv1.StatefulSetSpec{
			Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template, PodManagementPolicy: policy,
		}}
	})
}

// CloneSetsWith have a strategy that keeps that floor.
func CloneSetsWith(floor int, strategy kruisev1alpha1.CloneSetUpdateStrategy) Kind {
	return kindOf(floor, func(d *appsv1.Deployment) client.Object {
		return &kruisev1alpha1.CloneSet{ObjectMeta: d.ObjectMeta, Spec: kruisev1alpha1.CloneSetSpec{
			Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template, UpdateStrategy: strategy,
		}}
	})
}

// AdvancedSetsWith are OpenKruise's StatefulSets, with a strategy that keeps that floor.
func AdvancedSetsWith(floor int, policy appsv1.PodManagementPolicyType, strategy *kruisev1beta1.RollingUpdateStatefulSetStrategy) Kind {
	return kindOf(floor, func(d *appsv1.Deployment) client.Object {
		return &kruisev1beta1.StatefulSet{ObjectMeta: d.ObjectMeta, Spec: kruisev1beta1.StatefulSetSpec{
			Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template, PodManagementPolicy: policy,
			UpdateStrategy: kruisev1beta1.StatefulSetUpdateStrategy{RollingUpdate: strategy},
		}}
	})
}

// DaemonSetsWith run on the nodes that have their namespace's label, which Solo.Resize gives out.
func DaemonSetsWith(strategy appsv1.RollingUpdateDaemonSet) Kind {
	k := kindOf(8, func(d *appsv1.Deployment) client.Object {
		template := d.Spec.Template
		template.Spec.NodeSelector = map[string]string{d.Namespace: "true"}
		template.Spec.Tolerations = append([]corev1.Toleration{{Key: "pool", Operator: corev1.TolerationOpExists}}, template.Spec.Tolerations...)
		return &appsv1.DaemonSet{ObjectMeta: d.ObjectMeta, Spec: appsv1.DaemonSetSpec{
			Selector: d.Spec.Selector, Template: template, UpdateStrategy: appsv1.DaemonSetUpdateStrategy{RollingUpdate: &strategy},
		}}
	})
	k.OnNodes = true
	return k
}
