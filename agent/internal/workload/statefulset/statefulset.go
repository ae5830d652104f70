// Package statefulset moves a StatefulSet's pods in batches, highest ordinal first.
//
// A partition holds the workload wherever its pods lie in that order, and OnDelete where they do not. The agent deletes
// the pods either way: the native controller would stop at one that is not Ready, and never replace a broken one.
package statefulset

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	return appsv1.SchemeGroupVersion.WithKind("StatefulSet")
}

func (driver) New() *appsv1.StatefulSet { return &appsv1.StatefulSet{} }

func (driver) Fields(s *appsv1.StatefulSet) manifest.Fields {
	return manifest.Fields{
		Template: &s.Spec.Template, Selector: s.Spec.Selector, Replicas: &s.Spec.Replicas,
		Size: ptr.Deref(s.Spec.Replicas, 1), MinReadySeconds: s.Spec.MinReadySeconds, ObservedGeneration: s.Status.ObservedGeneration,
	}
}

func (driver) SetSpec(to, from *appsv1.StatefulSet) { to.Spec = from.Spec }

func (driver) SetStrategy(to, from *appsv1.StatefulSet) {
	to.Spec.UpdateStrategy = from.Spec.UpdateStrategy
}

func rolling(s *appsv1.StatefulSet) appsv1.RollingUpdateStatefulSetStrategy {
	return ptr.Deref(s.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
}

func (driver) Check(s *appsv1.StatefulSet) error {
	if ptr.Deref(rolling(s).Partition, 0) > 0 {
		return errors.New("spec.updateStrategy.rollingUpdate.partition: the release sets it; use spec.rolloutPlan.batchPartition")
	}
	if s.Spec.UpdateStrategy.Type == appsv1.RecreateStatefulSetStrategyType {
		return errors.New("spec.updateStrategy.type: a release would run both revisions together, which Recreate rules out; " +
			"use RollingUpdate, or deliver this StatefulSet with no release")
	}
	return nil
}

func (driver) Limits(s *appsv1.StatefulSet, size int32) manifest.Limits {
	return manifest.Limits{Unavailable: max(1, manifest.RoundedDown(rolling(s).MaxUnavailable, size))}
}

func ordinals(s *appsv1.StatefulSet) ordinal.Range {
	return ordinal.Range{Start: ptr.Deref(s.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start, Size: ptr.Deref(s.Spec.Replicas, 1)}
}

func (driver) Survey(_ context.Context, view *manifest.View[*appsv1.StatefulSet], pods []workload.Pod) (replace.Roster, error) {
	s := view.Object
	pods = ordinals(s).Order(pods)
	return replace.Roster{
		Pods: pods, Blocked: ordinals(s).Blocked(pods), Serial: s.Spec.PodManagementPolicy != appsv1.ParallelPodManagement,
		CurrentRevision: s.Status.CurrentRevision, ByHand: s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
		OutOfReach: outOfReach(view, pods),
	}, nil
}

func (driver) Coming(s *appsv1.StatefulSet, onTemplate []workload.Pod) (int32, bool) {
	partition := rolling(s).Partition
	return ordinals(s).Coming(ptr.Deref(partition, 0), onTemplate), partition != nil
}

func (driver) Steer(object, goal *appsv1.StatefulSet, s replace.Steering) replace.Way {
	partition, bounded := ordinals(object).Partition(s, rolling(object).Partition)
	object.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType}
	if bounded {
		strategy := rolling(goal)
		strategy.Partition = &partition
		object.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: appsv1.RollingUpdateStatefulSetStrategyType, RollingUpdate: &strategy}
	}
	return replace.Way{Bounded: bounded, Delete: s.Victims}
}
