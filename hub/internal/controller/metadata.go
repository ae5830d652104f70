package controller

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
)

// metadata watches that of Secrets and of ConfigMaps, each from when a rollout first needs it.
type metadata struct {
	cache cache.Cache
	// controller is set before the first pass.
	controller controller.Controller

	mu      sync.Mutex
	watched map[v1alpha1.ConfigKind]bool
}

func metadataOf(kind v1alpha1.ConfigKind) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: string(kind)}}
}

// trimMetadata drops the annotations above all, where kubectl apply leaves a copy of the values.
func trimMetadata(object *metav1.PartialObjectMetadata) {
	object.Annotations = nil
	if object.Labels[v1alpha1.StoredContentLabel] == "" {
		object.ObjectMeta = metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name, ResourceVersion: object.ResourceVersion}
	}
}

func (m *metadata) watches(kind v1alpha1.ConfigKind) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.watched[kind]
}

func (m *metadata) watch(kind v1alpha1.ConfigKind) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watched[kind] {
		return nil
	}
	readers := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []ctrl.Request { return m.readers(ctx, kind, o) })
	err := m.controller.Watch(source.Kind[client.Object](m.cache, metadataOf(kind), readers))
	m.watched[kind] = err == nil
	return err
}

// readers returns the rollouts that refer to an object, or whose content it holds.
func (m *metadata) readers(ctx context.Context, kind v1alpha1.ConfigKind, object client.Object) (requests []ctrl.Request) {
	if name := object.GetLabels()[v1alpha1.RolloutLabel]; name != "" {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: name}})
	}
	var rollouts v1alpha1.FleetRolloutList
	if err := m.cache.List(ctx, &rollouts, client.InNamespace(object.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list FleetRollouts")
	}
	ref := resolve.Reference{Kind: kind, Name: object.GetName()}
	for i := range rollouts.Items {
		if rollout := &rollouts.Items[i]; slices.Contains(resolve.References(&rollout.Spec), ref) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(rollout)})
		}
	}
	return requests
}

// Version implements supply.Metadata.
func (m *metadata) Version(ctx context.Context, namespace string, ref resolve.Reference) (string, error) {
	if err := m.watch(ref.Kind); err != nil {
		return "", err
	}
	object := metadataOf(ref.Kind)
	if err := m.cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, object); client.IgnoreNotFound(err) != nil {
		return "", fmt.Errorf("looking for %s %s: %w", ref.Kind, ref.Name, err)
	}
	return object.ResourceVersion, nil
}

// Stored implements supply.Metadata.
func (m *metadata) Stored(ctx context.Context, rollout v1alpha1.RolloutReference) ([]metav1.PartialObjectMetadata, error) {
	if err := m.watch(v1alpha1.SecretKind); err != nil {
		return nil, err
	}
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	if err := m.cache.List(ctx, &list, client.InNamespace(rollout.Namespace), client.MatchingLabels(rollout.Labels())); err != nil {
		return nil, fmt.Errorf("listing the Secrets that hold its content: %w", err)
	}
	return slices.DeleteFunc(list.Items, func(s metav1.PartialObjectMetadata) bool { return s.Labels[v1alpha1.StoredContentLabel] == "" }), nil
}
