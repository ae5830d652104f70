package render

import (
	"encoding/json"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var (
	podKind     = schema.GroupKind{Kind: "Pod"}
	cronJobKind = schema.GroupKind{Group: batchv1.GroupName, Kind: "CronJob"}
)

// podSet is the pods of one manifest at one revision, as a Service sees them.
type podSet struct {
	object
	replicas *int32
	selector metav1.LabelSelector
	labels   labels.Set
	ports    []corev1.ContainerPort
	// unproved is true for a workload that counts as healthy while it still has old pods.
	unproved bool
	released bool
}

type podSets []podSet

// podSetsOf leaves out a manifest that cannot be read, which makes no pod.
func podSetsOf(contents ...*Content) (all podSets) {
	for _, c := range contents {
		if c == nil {
			continue
		}
		for _, o := range c.objects {
			var parts struct {
				Spec struct {
					Replicas       *int32
					Selector       metav1.LabelSelector
					Template       corev1.PodTemplateSpec
					JobTemplate    batchv1.JobTemplateSpec
					UpdateStrategy appsv1.StatefulSetUpdateStrategy
				}
			}
			makesPods := releasable[o.GroupKind] != nil || slices.Contains([]schema.GroupKind{jobKind, cronJobKind, podKind}, o.GroupKind)
			if !makesPods || json.Unmarshal(o.raw, &parts) != nil {
				continue
			}
			pod := parts.Spec.Template
			strategy := parts.Spec.UpdateStrategy
			switch o.GroupKind {
			case cronJobKind:
				pod = parts.Spec.JobTemplate.Spec.Template
			case podKind:
				pod.Labels = o.content.GetLabels()
			}
			set := podSet{object: o, replicas: parts.Spec.Replicas, selector: parts.Spec.Selector, labels: pod.Labels}
			partitioned := strategy.RollingUpdate != nil && ptr.Deref(strategy.RollingUpdate.Partition, 0) > 0
			set.released = slices.ContainsFunc(c.Workloads(), func(ref v1alpha1.WorkloadReference) bool { return keyOf(ref) == o.key })
			onDelete := strategy.Type == appsv1.OnDeleteStatefulSetStrategyType
			set.unproved = !set.released && (partitioned || onDelete || healthRules[o.GroupKind] == nil)
			for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
				set.ports = append(set.ports, container.Ports...)
			}
			all = append(all, set)
		}
	}
	return all
}

// sameWorkload reports whether the pods of one are replaced by those of the other, a few at a time. Only a release does
// that across a change of selector.
func (p podSet) sameWorkload(other podSet) bool {
	return p.key == other.key && (p.released || other.released || equality.Semantic.DeepEqual(p.selector, other.selector))
}

// matches is false for an empty selector, with which a Service selects nothing.
func (p podSet) matches(selector labels.Set) bool {
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(p.labels)
}

// portFor returns the number to which a Service sends, or 0 for a name that the pods lack.
func (p podSet) portFor(target intstr.IntOrString) int32 {
	if target.Type == intstr.Int {
		return target.IntVal
	}
	for _, port := range p.ports {
		if port.Name == target.StrVal {
			return port.ContainerPort
		}
	}
	return 0
}

func (p podSet) declares(target intstr.IntOrString) bool {
	return slices.ContainsFunc(p.ports, func(port corev1.ContainerPort) bool { return port.ContainerPort == p.portFor(target) })
}

func (s podSets) where(keep func(podSet) bool) podSets {
	return slices.DeleteFunc(slices.Clone(s), func(p podSet) bool { return !keep(p) })
}

func (s podSets) all(holds func(podSet) bool) bool { return len(s.where(holds)) == len(s) }

// servedBy returns the workloads that a Service in a namespace selects.
func (s podSets) servedBy(namespace string, selector labels.Set) podSets {
	return s.where(func(p podSet) bool {
		return releasable[p.GroupKind] != nil && p.namespace == namespace && p.matches(selector)
	})
}

func (s podSets) allMatch(selector labels.Set) bool {
	return s.all(func(p podSet) bool { return p.matches(selector) })
}

// alsoIn returns those whose workload the others have too.
func (s podSets) alsoIn(others podSets) podSets {
	return s.where(func(p podSet) bool { return slices.ContainsFunc(others, p.sameWorkload) })
}

// commonLabels returns those that every pod has. There must be one set.
func (s podSets) commonLabels() labels.Set {
	common := maps.Clone(s[0].labels)
	maps.DeleteFunc(common, func(name, value string) bool { return !s.allMatch(labels.Set{name: value}) })
	return common
}
