package work

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic"
)

// update is the Update strategy. It replaces the object's content, but for what its kind's rule keeps. It merges its labels,
// annotations and owners, and keeps its finalizers and status.
//
// OCM would remove a label or annotation for a key that ends in "-", but the hub's API server admits no such key.
func update(ctx context.Context, resource dynamic.ResourceInterface, want *unstructured.Unstructured, owner ownership,
) (*unstructured.Unstructured, error) {
	rule := updateRules[want.GroupVersionKind().GroupKind().String()]
	want = want.DeepCopy()
	if rule.prepare != nil {
		rule.prepare(want)
	}
	live, err := resource.Get(ctx, want.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return create(ctx, resource, want, owner)
	}
	if err != nil {
		return nil, err
	}

	next := live.DeepCopy()
	next.SetLabels(mergeKeys(live.GetLabels(), want.GetLabels()))
	next.SetAnnotations(mergeKeys(live.GetAnnotations(), want.GetAnnotations()))
	next.SetOwnerReferences(owner.applyTo(live.GetOwnerReferences()))
	setContent(next, want)
	if rule.keep != nil {
		rule.keep(next, live.DeepCopy())
	}
	if equality.Semantic.DeepEqual(live, next) {
		return live, nil
	}
	updated, err := resource.Update(ctx, next, metav1.UpdateOptions{})
	if !rule.recreates || !refusedAsImmutable(err) {
		return updated, err
	}
	if err := resource.Delete(ctx, next.GetName(), metav1.DeleteOptions{}); err != nil {
		return nil, err
	}
	next.SetResourceVersion("")
	return resource.Create(ctx, next, metav1.CreateOptions{})
}

func setContent(to, from *unstructured.Unstructured) {
	maps.DeleteFunc(to.Object, func(field string, _ any) bool { return isContent(field) })
	for field, value := range from.Object {
		if isContent(field) {
			to.Object[field] = value
		}
	}
}

func isContent(field string) bool {
	return field != "metadata" && field != "status"
}

func mergeKeys(have, want map[string]string) map[string]string {
	if len(want) == 0 {
		return have
	}
	return labels.Merge(have, want)
}
