package deployment

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// fields implements manifest.Type.
type fields struct{}

func (fields) GroupVersionKind() schema.GroupVersionKind { return deploymentKind }

func (fields) New() *appsv1.Deployment { return &appsv1.Deployment{} }

func (fields) Fields(d *appsv1.Deployment) manifest.Fields {
	return manifest.Fields{
		Template: &d.Spec.Template, Selector: d.Spec.Selector, Replicas: &d.Spec.Replicas,
		Size: ptr.Deref(d.Spec.Replicas, 1), ObservedGeneration: d.Status.ObservedGeneration,
	}
}

func (fields) SetSpec(to, from *appsv1.Deployment) { to.Spec = from.Spec }

func (fields) SetStrategy(to, from *appsv1.Deployment) {
	to.Spec.Strategy, to.Spec.Paused = from.Spec.Strategy, from.Spec.Paused
}

func (fields) Check(d *appsv1.Deployment) error {
	if d.Spec.Paused {
		return errors.New("spec.paused: a paused Deployment cannot be released; use spec.rolloutPlan.paused")
	}
	return nil
}

// Pace rounds as the native controller does: a surge up, and what may be unavailable down.
func (fields) Pace(d *appsv1.Deployment, size int32) (workload.Pace, error) {
	strategy := d.Spec.Strategy
	if strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return workload.Pace{Strategy: v1alpha1.Recreate}, nil
	}
	surge, err := intstr.GetScaledValueFromIntOrPercent(strategy.RollingUpdate.MaxSurge, int(max(1, size)), true)
	if err != nil || surge > 0 {
		return workload.Pace{Strategy: v1alpha1.IncreaseFirst, Step: int32(min(surge, int(max(1, size))))}, err
	}
	unavailable, err := intstr.GetScaledValueFromIntOrPercent(strategy.RollingUpdate.MaxUnavailable, int(size), false)
	return workload.Pace{Strategy: v1alpha1.DecreaseFirst, Step: int32(max(1, min(unavailable, int(size))))}, err
}
