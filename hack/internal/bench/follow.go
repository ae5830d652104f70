package bench

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	toolswatch "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// follow calls changed with each write to a kind, from now until ctx ends. Unlike an informer it keeps no object.
func follow[T client.Object](ctx context.Context, hub client.WithWatch, list client.ObjectList, fail func(error), changed func(T)) error {
	if err := hub.List(ctx, list, client.Limit(1)); err != nil {
		return err
	}
	watcher, err := toolswatch.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return hub.Watch(ctx, list, &client.ListOptions{Raw: &options})
		},
	})
	if err != nil {
		return err
	}
	go func() {
		for event := range watcher.ResultChan() {
			if object, ok := event.Object.(T); ok {
				changed(object)
			} else {
				fail(apierrors.FromObject(event.Object))
			}
		}
	}()
	return nil
}
