package manifest

import (
	"context"
	"math"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Edit changes the workload, unless its spec has changed since it was observed.
func (v *View[P]) Edit(ctx context.Context, mutate func(P)) error {
	return Patch(ctx, v.Clients, v.Object, mutate)
}

// Claim marks an object as held, and sets its size.
func (v *View[P]) Claim(object P, size int32) {
	object.SetLabels(Merged(object.GetLabels(), map[string]string{v1alpha1.HeldByLabel: v.Release.Name}))
	*v.Fields(object).Replicas = &size
}

// WriteDesired gives an object the desired spec, and ends any hold. Labels, annotations and a smaller size wait
// until it is stable.
func (v *View[P]) WriteDesired(object P) {
	object.SetLabels(Merged(object.GetLabels(), nil, v1alpha1.HeldByLabel))
	endRecreation(object)
	before := *v.Fields(object).Replicas
	v.writeSpec(object, v.Desired)
	if replicas := v.Fields(object).Replicas; before != nil && **replicas < *before {
		*replicas = before
	}
}

// WriteStable gives an object the stable manifest, and ends any hold. It leaves alone the labels and annotations that
// no manifest of this release has set.
func (v *View[P]) WriteStable(object P) {
	object.SetLabels(Merged(object.GetLabels(), v.Stable.GetLabels(), append([]string{v1alpha1.HeldByLabel}, v.stored().DroppedLabels...)...))
	object.SetAnnotations(Merged(object.GetAnnotations(), v.Stable.GetAnnotations(), v.stored().DroppedAnnotations...))
	endRecreation(object)
	v.writeSpec(object, v.Stable)
}

func (v *View[P]) writeSpec(object, manifest P) {
	replicas := *v.Fields(object).Replicas
	v.SetSpec(object, clone(manifest))
	if written := v.Fields(object).Replicas; *written == nil || v.Known.Autoscaled || v.Release.Status.Autoscaled {
		*written = replicas
	}
}

func (v *View[P]) observeMissing(ctx context.Context) (err error) {
	v.Known.Missing = true
	v.Desired, err = v.decodeDesired()
	if err != nil {
		v.Known.Invalid = err.Error()
	} else if v.Release.DeletionTimestamp == nil {
		err := client.IgnoreAlreadyExists(v.Cached.Create(ctx, clone(v.Desired), client.DryRunAll))
		if !refused(err) {
			return err
		}
		v.Known.Invalid = "spec.workload: " + err.Error()
	}
	return nil
}

// Create implements workload.Control.
func (v *View[P]) Create(ctx context.Context) (err error) {
	manifest := v.Desired
	if v.Release.Status.Stable != nil {
		manifest, err = v.decodeStable()
		if err != nil {
			return err
		}
	}
	return client.IgnoreAlreadyExists(v.Cached.Create(ctx, manifest))
}

// Scale implements workload.Control.
func (v *View[P]) Scale(ctx context.Context, size int32) error {
	return v.Edit(ctx, func(object P) { *v.Fields(object).Replicas = &size })
}

// Cheapen makes pods the first that a ReplicaSet or a CloneSet deletes, after any that are not Ready.
func (v *View[P]) Cheapen(ctx context.Context, pods []workload.Pod) error {
	for _, pod := range pods {
		err := Patch(ctx, v.Clients, pod.Pod, func(pod *corev1.Pod) {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, corev1.PodDeletionCost, strconv.Itoa(-math.MaxInt32))
		})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
