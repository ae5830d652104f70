package work

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const recordKind = "AppliedManifestWork"

func ownerReference(record *workv1.AppliedManifestWork) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: workv1.GroupVersion.String(), Kind: recordKind, Name: record.Name, UID: record.UID}
}

// ownership says whether a work should be among an object's owners. Only an owner deletes the object.
type ownership struct {
	work  metav1.OwnerReference
	owned bool
}

func (o ownership) isWork(reference metav1.OwnerReference) bool {
	return reference.UID == o.work.UID
}

func (o ownership) applyTo(owners []metav1.OwnerReference) []metav1.OwnerReference {
	if o.owned == slices.ContainsFunc(owners, o.isWork) {
		return owners
	}
	if o.owned {
		return append(owners, o.work)
	}
	return slices.DeleteFunc(owners, o.isWork)
}

// patch changes nothing of the object but its owners.
func (o ownership) patch(ctx context.Context, resource dynamic.ResourceInterface, live *unstructured.Unstructured) error {
	if o.owned == slices.ContainsFunc(live.GetOwnerReferences(), o.isWork) {
		return nil
	}
	next := live.DeepCopy()
	next.SetOwnerReferences(o.applyTo(live.GetOwnerReferences()))
	patch := client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{})
	data, err := patch.Data(next)
	if err != nil {
		return err
	}
	_, err = resource.Patch(ctx, live.GetName(), patch.Type(), data, metav1.PatchOptions{})
	return err
}
