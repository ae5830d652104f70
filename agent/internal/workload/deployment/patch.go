package deployment

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (c *control) patchDeployment(ctx context.Context, mutate func(*appsv1.Deployment)) error {
	return patch(ctx, c.Kind, c.deployment, mutate)
}

func (c *control) patchReplicaSet(ctx context.Context, set *replicaSet, mutate func(*appsv1.ReplicaSet)) error {
	return patch(ctx, c.Kind, set.ReplicaSet, mutate)
}

// patch changes an object unless its spec has changed since it was read, and leaves the result in it. A newer status
// is no conflict: the native controllers write one for every pod that moves.
func patch[T any, P interface {
	*T
	client.Object
}](ctx context.Context, k *Kind, object P, mutate func(P)) error {
	outdated := false
	return retry.OnError(retry.DefaultRetry, func(err error) bool { return apierrors.IsConflict(err) && !outdated }, func() error {
		changed := object.DeepCopyObject().(P)
		mutate(changed)
		if equality.Semantic.DeepEqual(changed, object) {
			return nil
		}
		err := k.client.Patch(ctx, changed, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{}))
		if err == nil {
			*object = *changed
		}
		if !apierrors.IsConflict(err) {
			return err
		}
		fresh := P(new(T))
		if getErr := k.live.Get(ctx, client.ObjectKeyFromObject(object), fresh); getErr != nil {
			outdated = true
			return errors.Join(err, getErr)
		}
		if outdated = fresh.GetUID() != object.GetUID() || fresh.GetGeneration() != object.GetGeneration(); !outdated {
			*object = *fresh
		}
		return err
	})
}
