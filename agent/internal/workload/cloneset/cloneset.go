// Package cloneset moves the pods of OpenKruise's CloneSet in batches.
//
// A CloneSet's partition is the number of pods that stay off its template, and Kruise replaces the rest. The agent
// deletes none: that would lose their volume claims, and the update in place.
package cloneset

import (
	"context"
	"errors"

	"github.com/openkruise/kruise-api/apps/pub"
	kruise "github.com/openkruise/kruise-api/apps/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/agent/internal/workload/replace"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// New returns the Kind.
func New(clients manifest.Clients) workload.Kind { return replace.New(driver{}, clients) }

type driver struct{}

func (driver) GroupVersionKind() schema.GroupVersionKind {
	return kruise.GroupVersion.WithKind("CloneSet")
}

func (driver) New() *kruise.CloneSet { return &kruise.CloneSet{} }

func size(c *kruise.CloneSet) int32 { return ptr.Deref(c.Spec.Replicas, 1) }

func (driver) Fields(c *kruise.CloneSet) manifest.Fields {
	return manifest.Fields{
		Template: &c.Spec.Template, Selector: c.Spec.Selector, Replicas: &c.Spec.Replicas,
		Size: size(c), MinReadySeconds: c.Spec.MinReadySeconds, ObservedGeneration: c.Status.ObservedGeneration,
	}
}

// SetSpec leaves podsToDelete alone, which is an order to Kruise that it clears once done.
func (driver) SetSpec(to, from *kruise.CloneSet) {
	doomed := to.Spec.ScaleStrategy.PodsToDelete
	to.Spec = from.Spec
	to.Spec.ScaleStrategy.PodsToDelete = doomed
}

func (driver) SetStrategy(to, from *kruise.CloneSet) {
	to.Spec.UpdateStrategy = from.Spec.UpdateStrategy
}

func (driver) Check(c *kruise.CloneSet) error {
	if strategy := c.Spec.UpdateStrategy; strategy.Paused || batch.Pods(strategy.Partition, 1) > 0 {
		return errors.New("spec.updateStrategy: partition and paused would fight the release; use those of spec.rolloutPlan")
	}
	return nil
}

// Limits rounds as Kruise does: what may be unavailable up, unless there is a surge.
func (driver) Limits(c *kruise.CloneSet, size int32) manifest.Limits {
	strategy := c.Spec.UpdateStrategy
	unavailable := intstr.ValueOrDefault(strategy.MaxUnavailable, intstr.FromString(kruise.DefaultCloneSetMaxUnavailable))
	limits := manifest.Limits{
		Surge: batch.Pods(strategy.MaxSurge, size), Unavailable: batch.Pods(unavailable, size),
		Swaps: true, CanSurge: strategy.Type != kruise.InPlaceOnlyCloneSetUpdateStrategyType,
	}
	if limits.Surge > 0 {
		limits.Unavailable = manifest.RoundedDown(unavailable, size)
	}
	return limits
}

func (driver) Survey(_ context.Context, view *manifest.View[*kruise.CloneSet], pods []workload.Pod) (replace.Roster, error) {
	roster := replace.Roster{Pods: pods, CurrentRevision: view.Object.Status.CurrentRevision}
	for _, c := range view.Object.Status.Conditions {
		if c.Type == kruise.CloneSetConditionFailedScale && c.Status == corev1.ConditionTrue {
			roster.Refusal = c.Message
		}
	}
	return roster, nil
}

func (driver) Coming(c *kruise.CloneSet, onTemplate []workload.Pod) (int32, bool) {
	return max(0, size(c)-batch.Pods(c.Spec.UpdateStrategy.Partition, size(c))-int32(len(onTemplate))), true
}

func (driver) Steer(object, goal *kruise.CloneSet, s replace.Steering) replace.Way {
	strategy, surge := goal.Spec.UpdateStrategy, s.Ceiling-s.Size
	strategy.Partition = ptr.To(Partition(s.Size, s.Total))
	strategy.MaxSurge = ptr.To(intstr.FromInt32(surge))
	strategy.MaxUnavailable = ptr.To(intstr.FromInt32(max(0, s.Size-s.Floor)))
	if len(s.First) > 0 {
		first := metav1.LabelSelectorRequirement{Key: kruise.CloneSetInstanceID, Operator: metav1.LabelSelectorOpIn}
		for _, pod := range s.First {
			first.Values = append(first.Values, pod.Labels[kruise.CloneSetInstanceID])
		}
		strategy.ScatterStrategy = nil
		strategy.PriorityStrategy = &pub.UpdatePriorityStrategy{WeightPriority: []pub.UpdatePriorityWeightTerm{
			{Weight: 100, MatchSelector: metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{first}}},
		}}
	}
	object.Spec.UpdateStrategy = strategy
	object.Spec.MinReadySeconds = goal.Spec.MinReadySeconds
	return replace.Way{Bounded: true, Surges: surge > 0}
}
