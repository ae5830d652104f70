// Package advancedstatefulset moves the pods of OpenKruise's Advanced StatefulSet in batches.
//
// Wherever a partition can say what a move asks for, Kruise replaces the pods, so that in-place updates and lifecycle
// hooks work. Otherwise the workload is held with OnDelete, and the agent deletes them.
package advancedstatefulset

import (
	"context"
	"errors"
	"math"
	"slices"

	kruise "github.com/openkruise/kruise-api/apps/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/agent/internal/workload/ordinal"
	"github.com/fleetwave/fleetwave/agent/internal/workload/replace"
)

// New returns the Kind.
func New(clients manifest.Clients) workload.Kind { return replace.New(driver{}, clients) }

type driver struct{}

func (driver) GroupVersionKind() schema.GroupVersionKind {
	return kruise.GroupVersion.WithKind("StatefulSet")
}

func (driver) New() *kruise.StatefulSet { return &kruise.StatefulSet{} }

func rolling(s *kruise.StatefulSet) kruise.RollingUpdateStatefulSetStrategy {
	return ptr.Deref(s.Spec.UpdateStrategy.RollingUpdate, kruise.RollingUpdateStatefulSetStrategy{})
}

func size(s *kruise.StatefulSet) int32 { return ptr.Deref(s.Spec.Replicas, 1) }

func (driver) Fields(s *kruise.StatefulSet) manifest.Fields {
	return manifest.Fields{
		Template: &s.Spec.Template, Selector: s.Spec.Selector, Replicas: &s.Spec.Replicas,
		Size: size(s), MinReadySeconds: ptr.Deref(rolling(s).MinReadySeconds, 0), ObservedGeneration: s.Status.ObservedGeneration,
	}
}

func (driver) SetSpec(to, from *kruise.StatefulSet) { to.Spec = from.Spec }

func (driver) SetStrategy(to, from *kruise.StatefulSet) {
	to.Spec.UpdateStrategy = from.Spec.UpdateStrategy
}

func (driver) Check(s *kruise.StatefulSet) error {
	if strategy := rolling(s); strategy.Paused || ptr.Deref(strategy.Partition, 0) > 0 {
		return errors.New("spec.updateStrategy.rollingUpdate: partition and paused would fight the release; use those of spec.rolloutPlan")
	}
	return nil
}

func (driver) Limits(s *kruise.StatefulSet, size int32) manifest.Limits {
	return manifest.Limits{Unavailable: max(1, manifest.RoundedDown(rolling(s).MaxUnavailable, size))}
}

// plainOrdinals is false if the ordinals have a gap or an offset. Kruise's partition is then no plain position.
func plainOrdinals(s *kruise.StatefulSet) bool {
	return len(s.Spec.ReserveOrdinals) == 0 && (s.Spec.Ordinals == nil || s.Spec.Ordinals.Start == 0)
}

func serial(s *kruise.StatefulSet) bool {
	return s.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
}

func (driver) Survey(_ context.Context, view *manifest.View[*kruise.StatefulSet], pods []workload.Pod) (replace.Roster, error) {
	s, ordinals := view.Object, ordinal.Range{Size: math.MaxInt32}
	if plainOrdinals(s) {
		ordinals.Size = size(s)
	}
	pods = ordinals.Order(pods)
	// With reserved ordinals, a gap need not be a missing pod.
	blocked := ordinals.Blocked(pods) || !plainOrdinals(s) && slices.ContainsFunc(pods, func(pod workload.Pod) bool { return !pod.Ready })
	return replace.Roster{
		Pods: pods, Blocked: blocked, Serial: serial(s), CurrentRevision: s.Status.CurrentRevision,
		ByHand: s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
	}, nil
}

func (driver) Coming(s *kruise.StatefulSet, onTemplate []workload.Pod) (int32, bool) {
	strategy := rolling(s)
	partition := ptr.Deref(strategy.Partition, 0)
	if strategy.UnorderedUpdate != nil {
		return max(0, size(s)-partition-int32(len(onTemplate))), true
	}
	return ordinal.Range{Size: size(s)}.Coming(partition, onTemplate), strategy.Partition != nil
}

func (driver) Steer(object, goal *kruise.StatefulSet, s replace.Steering) replace.Way {
	strategy := rolling(goal)
	partition, bounded := ordinal.Range{Size: s.Size}.Partition(s, rolling(object).Partition)
	if strategy.UnorderedUpdate != nil {
		// Kruise chooses the pods, and the partition counts those that it leaves.
		partition = max(0, s.Size-s.Total)
		bounded = len(s.First) == 0 && s.Current != workload.Superseded && !s.Recreated
	}
	if !bounded || !plainOrdinals(object) {
		object.Spec.UpdateStrategy = kruise.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType}
		return replace.Way{Delete: s.Victims}
	}

	strategy.Partition = &partition
	if !serial(object) {
		strategy.MaxUnavailable = ptr.To(intstr.FromInt32(max(1, s.Size-s.Floor)))
	}
	object.Spec.UpdateStrategy = kruise.StatefulSetUpdateStrategy{Type: appsv1.RollingUpdateStatefulSetStrategyType, RollingUpdate: &strategy}
	// Kruise can wait for ever on a pod that is not Ready, and under OrderedReady on any other while there is one.
	blocked := serial(object) && slices.ContainsFunc(s.Pods, func(pod workload.Pod) bool { return !pod.Ready })
	leftToKruise := func(pod workload.Pod) bool { return pod.Ready && !blocked }
	return replace.Way{Bounded: true, Delete: slices.DeleteFunc(slices.Clone(s.Victims), leftToKruise)}
}
