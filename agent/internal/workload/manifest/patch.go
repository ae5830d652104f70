package manifest

import (
	"context"
	"errors"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Patch changes an object unless its spec has changed since it was read, and leaves the result in it. A newer status
// is no conflict: the workload's own controller writes one for every pod that moves.
func Patch[P client.Object](ctx context.Context, clients Clients, object P, mutate func(P)) error {
	stored := reflect.ValueOf(object).Elem()
	outdated := false
	return retry.OnError(retry.DefaultRetry, func(err error) bool { return apierrors.IsConflict(err) && !outdated }, func() error {
		changed := clone(object)
		mutate(changed)
		if equality.Semantic.DeepEqual(changed, object) {
			return nil
		}
		err := clients.Cached.Patch(ctx, changed, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{}))
		if err == nil {
			stored.Set(reflect.ValueOf(changed).Elem())
		}
		if !apierrors.IsConflict(err) {
			return err
		}
		fresh := reflect.New(stored.Type()).Interface().(P)
		if getErr := clients.Live.Get(ctx, client.ObjectKeyFromObject(object), fresh); getErr != nil {
			outdated = true
			return errors.Join(err, getErr)
		}
		outdated = fresh.GetUID() != object.GetUID() || fresh.GetGeneration() != object.GetGeneration()
		if !outdated {
			stored.Set(reflect.ValueOf(fresh).Elem())
		}
		return err
	})
}
