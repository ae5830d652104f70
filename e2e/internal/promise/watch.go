package promise

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	toolswatch "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// watch records a stream's events after a version, until ctx ends.
func (r *recorder) watch(ctx context.Context, s *stream, version string) error {
	watcher, err := toolswatch.NewRetryWatcherWithContext(ctx, version, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return s.client.Watch(ctx, s.newList(), &client.ListOptions{Raw: &options})
		},
	})
	if err != nil {
		return err
	}
	go func() {
		for e := range watcher.ResultChan() {
			if !s.endedByUpgrade(e) {
				r.add(s, e)
			} else if err := r.resume(ctx, s); err != nil {
				r.mu.Lock()
				r.err = errors.Join(r.err, fmt.Errorf("watching %T in %s again: %w", s.empty, s.cluster, err))
				r.mu.Unlock()
			}
		}
	}()
	return nil
}

// endedByUpgrade reports whether the API server has forgotten the history of one of Fleetwave's kinds, as it does when
// their CRD changes. For any other kind, a gap is an error.
func (s *stream) endedByUpgrade(e watch.Event) bool {
	if e.Type != watch.Error || !apierrors.IsResourceExpired(apierrors.FromObject(e.Object)) {
		return false
	}
	kind, err := s.client.GroupVersionKindFor(s.empty)
	return err == nil && kind.Group == v1alpha1.GroupVersion.Group
}

// resume records the objects that have changed in a gap as they are now, and watches from there.
func (r *recorder) resume(ctx context.Context, s *stream) error {
	list := s.newList()
	if err := s.client.List(ctx, list); err != nil {
		return err
	}
	err := meta.EachListItem(list, func(item runtime.Object) error {
		object := item.(client.Object)
		r.mu.Lock()
		known := s.versions[object.GetUID()]
		r.mu.Unlock()
		if known != object.GetResourceVersion() {
			r.add(s, watch.Event{Type: watch.Modified, Object: object})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.watch(ctx, s, list.GetResourceVersion())
}
