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

// update is the Update strategy. It replaces the object's content, merges its labels, annotations and owners, and
// keeps its finalizers and status.
//
// OCM would remove a label or annotation for a key that ends in "-", but the hub's API server admits no such key.
func update(ctx context.Context, resource dynamic.ResourceInterface, want *unstructured.Unstructured, owner ownership,
) (*unstructured.Unstructured, error) {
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
	if !metadataOnly(want) {
		maps.DeleteFunc(next.Object, func(field string, _ any) bool { return isContent(field) })
		for field, value := range want.Object {
			if isContent(field) {
				next.Object[field] = value
			}
		}
	}
	if equality.Semantic.DeepEqual(live, next) {
		return live, nil
	}
	return resource.Update(ctx, next, metav1.UpdateOptions{})
}

func isContent(field string) bool {
	return field != "metadata" && field != "status"
}

// metadataOnly names the kinds of which OCM never updates anything but the metadata.
func metadataOnly(object *unstructured.Unstructured) bool {
	kind := object.GetKind()
	return object.GetAPIVersion() == "v1" && (kind == "Namespace" || kind == "ServiceAccount" || kind == "Pod")
}

func mergeKeys(have, want map[string]string) map[string]string {
	if len(want) == 0 {
		return have
	}
	return labels.Merge(have, want)
}
