package work

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// prune deletes the objects that the record lists and the manifests do not, and brings the record up to date. It
// reports whether any of them lingers.
func (s spoke) prune(ctx context.Context, record *workv1.AppliedManifestWork, manifests []*manifest) (lingering bool, err error) {
	delivered, err := s.delivered(ctx, manifests)
	if err != nil {
		return false, err
	}
	for _, old := range record.Status.AppliedResources {
		same := func(r workv1.AppliedManifestResourceMeta) bool { return r.ResourceIdentifier == old.ResourceIdentifier }
		if slices.ContainsFunc(delivered, same) {
			continue
		}
		lingers, releaseErr := s.release(ctx, old, ownerReference(record))
		err = errors.Join(err, releaseErr)
		if lingers {
			lingering = true
			delivered = append(delivered, old)
		}
	}
	if err != nil || slices.Equal(record.Status.AppliedResources, delivered) {
		return lingering, err
	}
	record.Status.AppliedResources = delivered
	return lingering, s.client.Status().Update(ctx, record)
}

// delivered lists the manifests' objects that exist. One that cannot be looked up fails the list, and so, as in OCM,
// an unknown kind blocks pruning.
func (s spoke) delivered(ctx context.Context, manifests []*manifest) ([]workv1.AppliedManifestResourceMeta, error) {
	var found []workv1.AppliedManifestResourceMeta
	for _, m := range manifests {
		if m.meta.Resource == "" || m.meta.Name == "" {
			return nil, fmt.Errorf("nothing is pruned while manifest %d names no known object", m.meta.Ordinal)
		}
		id := identify(m.meta)
		uid := m.uid
		if uid == "" {
			live, err := s.resource(id, m.meta.Version).Get(ctx, id.Name, metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				continue
			}
			if err != nil {
				return nil, err
			}
			uid = live.GetUID()
		}
		found = append(found, workv1.AppliedManifestResourceMeta{ResourceIdentifier: id, Version: m.meta.Version, UID: string(uid)})
	}
	return found, nil
}

// release deletes an object that only this work owns, and gives up its share of one that another work owns too. It
// reports whether the object is waiting for its finalizers.
func (s spoke) release(ctx context.Context, old workv1.AppliedManifestResourceMeta, work metav1.OwnerReference) (bool, error) {
	resource := s.resource(old.ResourceIdentifier, old.Version)
	live, err := resource.Get(ctx, old.Name, metav1.GetOptions{})
	if err != nil {
		return false, client.IgnoreNotFound(err)
	}
	disown := ownership{work: work, owned: false}
	owners := live.GetOwnerReferences()
	switch {
	case !slices.ContainsFunc(owners, disown.isWork):
		return false, nil
	case slices.ContainsFunc(owners, func(o metav1.OwnerReference) bool { return o.Kind == recordKind && !disown.isWork(o) }):
		return false, disown.patch(ctx, resource, live)
	case string(live.GetUID()) != old.UID:
		return false, nil
	case live.GetDeletionTimestamp() != nil:
		return true, nil
	}
	err = resource.Delete(ctx, old.Name, metav1.DeleteOptions{
		Preconditions:     metav1.NewUIDPreconditions(old.UID),
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	if err == nil {
		_, err = resource.Get(ctx, old.Name, metav1.GetOptions{})
	}
	return err == nil, client.IgnoreNotFound(err)
}
