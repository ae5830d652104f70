package view

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Policies returns the hub's. A hub that is too old to know the kind has none.
func Policies(ctx context.Context, hub client.Reader) ([]v1alpha1.RolloutPolicy, error) {
	var list v1alpha1.RolloutPolicyList
	if err := hub.List(ctx, &list); err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	return list.Items, nil
}

// NamespaceLabels returns those that a policy selects a namespace by. One that does not exist has the label that it would be given.
func NamespaceLabels(ctx context.Context, hub client.Reader, name string) (labels.Set, error) {
	var namespace corev1.Namespace
	err := hub.Get(ctx, client.ObjectKey{Name: name}, &namespace)
	return labels.Merge(namespace.Labels, labels.Set{corev1.LabelMetadataName: name}), client.IgnoreNotFound(err)
}
