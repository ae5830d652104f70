// Package daemonset moves a DaemonSet's pods in batches, in the order of their nodes' names. A DaemonSet has no
// partition, so it is held with OnDelete, and the agent deletes the pods.
package daemonset

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/agent/internal/workload/replace"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// New returns the Kind.
func New(clients manifest.Clients) workload.Kind { return replace.New(driver{}, clients) }

type driver struct{}

func (driver) GroupVersionKind() schema.GroupVersionKind {
	return appsv1.SchemeGroupVersion.WithKind("DaemonSet")
}

func (driver) New() *appsv1.DaemonSet { return &appsv1.DaemonSet{} }

func (driver) Fields(d *appsv1.DaemonSet) manifest.Fields {
	return manifest.Fields{
		Template: &d.Spec.Template, Selector: d.Spec.Selector, Replicas: new(*int32),
		Size: d.Status.DesiredNumberScheduled, MinReadySeconds: d.Spec.MinReadySeconds, ObservedGeneration: d.Status.ObservedGeneration,
	}
}

func (driver) SetSpec(to, from *appsv1.DaemonSet) { to.Spec = from.Spec }

func (driver) SetStrategy(to, from *appsv1.DaemonSet) {
	to.Spec.UpdateStrategy = from.Spec.UpdateStrategy
}

func (driver) Check(*appsv1.DaemonSet) error { return nil }

// Limits rounds up, as the native controller does.
func (driver) Limits(d *appsv1.DaemonSet, size int32) manifest.Limits {
	rolling := d.Spec.UpdateStrategy.RollingUpdate
	if rolling == nil || d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return manifest.Limits{Unavailable: 1}
	}
	limits := manifest.Limits{Unavailable: batch.Pods(rolling.MaxUnavailable, size)}
	if limits.Unavailable == 0 {
		// It asks that no node be without its pod, which only the native controller's surge can give.
		limits.OneStep = v1alpha1.Native
	}
	return limits
}

func (driver) Coming(*appsv1.DaemonSet, []workload.Pod) (int32, bool) { return 0, false }

func (driver) Steer(object, _ *appsv1.DaemonSet, s replace.Steering) replace.Way {
	object.Spec.UpdateStrategy = appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType}
	return replace.Way{Delete: s.Victims}
}
