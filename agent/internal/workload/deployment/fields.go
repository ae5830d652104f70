package deployment

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// fields implements manifest.Type.
type fields struct{}

func (fields) GroupVersionKind() schema.GroupVersionKind { return deploymentKind }

func (fields) New() *appsv1.Deployment { return &appsv1.Deployment{} }

func (fields) Fields(d *appsv1.Deployment) manifest.Fields {
	return manifest.Fields{
		Template: &d.Spec.Template, Selector: d.Spec.Selector, Replicas: &d.Spec.Replicas,
		Size: ptr.Deref(d.Spec.Replicas, 1), MinReadySeconds: d.Spec.MinReadySeconds, ObservedGeneration: d.Status.ObservedGeneration,
	}
}

func (fields) SetSpec(to, from *appsv1.Deployment) { to.Spec = from.Spec }

func (fields) SetStrategy(to, from *appsv1.Deployment) {
	to.Spec.Strategy = from.Spec.Strategy
	to.Spec.Paused = from.Spec.Paused
}

func (fields) Check(d *appsv1.Deployment) error {
	if d.Spec.Paused {
		return errors.New("spec.paused: a paused Deployment cannot be released; use spec.rolloutPlan.paused")
	}
	return nil
}

// Limits rounds as the native controller does: a surge up, and what may be unavailable down.
func (fields) Limits(d *appsv1.Deployment, size int32) manifest.Limits {
	rolling := d.Spec.Strategy.RollingUpdate
	if rolling == nil {
		return manifest.Limits{OneStep: v1alpha1.Recreate, CanSurge: true}
	}
	return manifest.Limits{
		Surge: batch.Pods(rolling.MaxSurge, size), Unavailable: manifest.RoundedDown(rolling.MaxUnavailable, size), CanSurge: true,
	}
}
