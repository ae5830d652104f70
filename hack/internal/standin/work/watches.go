package work

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// maxWatches is OCM's default limit on watched pairs of resource and namespace. Beyond it objects are only polled.
const maxWatches = 50

type watchKey struct {
	resource  schema.GroupVersionResource
	namespace string
}

func keyOf(m workv1.ManifestResourceMeta) watchKey {
	return watchKey{schema.GroupVersionResource{Group: m.Group, Version: m.Version, Resource: m.Resource}, m.Namespace}
}

// watches wakes a work when one of its objects with feedbackScrapeType Watch changes.
type watches struct {
	client dynamic.Interface

	mu      sync.Mutex
	wake    func(reconcile.Request)
	objects map[reconcile.Request][]workv1.ManifestResourceMeta
	running map[watchKey]chan struct{}
}

func newWatches(client dynamic.Interface) *watches {
	return &watches{
		client:  client,
		objects: map[reconcile.Request][]workv1.ManifestResourceMeta{},
		running: map[watchKey]chan struct{}{},
	}
}

func (w *watches) start(wake func(reconcile.Request)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wake = wake
}

func (w *watches) has(work reconcile.Request, object workv1.ManifestResourceMeta) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Contains(w.objects[work], object)
}

// set replaces the objects that are watched for a work.
func (w *watches) set(work reconcile.Request, objects []workv1.ManifestResourceMeta) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.ContainsFunc(objects, func(o workv1.ManifestResourceMeta) bool { return !slices.Contains(w.objects[work], o) }) {
		// The object may have changed between the read and now, while no one was listening.
		w.wake(work)
	}
	w.objects[work] = objects
	if len(objects) == 0 {
		delete(w.objects, work)
	}

	needed := map[watchKey]bool{}
	for _, list := range w.objects {
		for _, object := range list {
			needed[keyOf(object)] = true
		}
	}
	for key, stop := range w.running {
		if !needed[key] {
			close(stop)
			delete(w.running, key)
		}
	}
	for key := range needed {
		if w.running[key] != nil || len(w.running) >= maxWatches {
			continue
		}
		informer := dynamicinformer.NewFilteredDynamicInformer(w.client, key.resource, key.namespace, 0, nil, nil).Informer()
		changed := func(object any) { w.changed(key, object) }
		if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    changed,
			UpdateFunc: func(_, object any) { changed(object) },
			DeleteFunc: changed,
		}); err != nil {
			return err
		}
		w.running[key] = make(chan struct{})
		go informer.Run(w.running[key])
	}
	return nil
}

func (w *watches) changed(key watchKey, object any) {
	name, err := cache.DeletionHandlingObjectToName(object)
	if err != nil {
		utilruntime.HandleError(err)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for work, objects := range w.objects {
		if slices.ContainsFunc(objects, func(o workv1.ManifestResourceMeta) bool { return keyOf(o) == key && o.Name == name.Name }) {
			w.wake(work)
		}
	}
}
