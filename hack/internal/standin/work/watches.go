package work

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/dynamic/dynamiclister"
	"k8s.io/client-go/tools/cache"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// maxWatches is OCM's default limit. Beyond it objects are only polled.
const maxWatches = 50

// scope is what one watch covers.
type scope struct {
	resource  schema.GroupVersionResource
	namespace string
}

func scopeOf(m workv1.ManifestResourceMeta) scope {
	return scope{schema.GroupVersionResource{Group: m.Group, Version: m.Version, Resource: m.Resource}, m.Namespace}
}

// interest is the objects that a work lists, and the scopes in which it asks for a watch.
type interest struct {
	objects []workv1.ManifestResourceMeta
	scopes  []scope
}

type watch struct {
	informer cache.SharedIndexInformer
	stop     chan struct{}
}

// watches serves feedbackScrapeType Watch. As in OCM, a watch wakes every work that lists an object in its scope,
// whether or not that work asked, and wakes none for a deletion.
type watches struct {
	client dynamic.Interface

	mu      sync.Mutex
	wake    func(reconcile.Request)
	works   map[reconcile.Request]interest
	running map[scope]watch
}

func newWatches(client dynamic.Interface) *watches {
	return &watches{client: client, works: map[reconcile.Request]interest{}, running: map[scope]watch{}}
}

func (w *watches) start(wake func(reconcile.Request)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wake = wake
}

// get reads from a watch's cache where there is one, as OCM does, so it can lag behind an apply.
func (w *watches) get(ctx context.Context, object workv1.ManifestResourceMeta) (*unstructured.Unstructured, error) {
	in := scopeOf(object)
	w.mu.Lock()
	running, found := w.running[in]
	w.mu.Unlock()
	if !found || !running.informer.HasSynced() {
		return w.client.Resource(in.resource).Namespace(in.namespace).Get(ctx, object.Name, metav1.GetOptions{})
	}
	return dynamiclister.New(running.informer.GetIndexer(), in.resource).Get(cache.NewObjectName(in.namespace, object.Name).String())
}

// set replaces a work's interest, and starts and stops watches to match.
func (w *watches) set(work reconcile.Request, wanted interest) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.works[work] = wanted
	if len(wanted.objects) == 0 {
		delete(w.works, work)
	}

	needed := map[scope]bool{}
	for _, each := range w.works {
		for _, in := range each.scopes {
			needed[in] = true
		}
	}
	for in, running := range w.running {
		if !needed[in] {
			close(running.stop)
			delete(w.running, in)
		}
	}
	for in := range needed {
		if _, found := w.running[in]; found || len(w.running) >= maxWatches {
			continue
		}
		informer := dynamicinformer.NewFilteredDynamicInformer(w.client, in.resource, in.namespace, 0, nil, nil).Informer()
		if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { w.changed(in, object) },
			UpdateFunc: func(_, object any) { w.changed(in, object) },
		}); err != nil {
			return err
		}
		w.running[in] = watch{informer: informer, stop: make(chan struct{})}
		go informer.Run(w.running[in].stop)
	}
	return nil
}

func (w *watches) changed(in scope, object any) {
	name, err := cache.ObjectToName(object)
	if err != nil {
		utilruntime.HandleError(err)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for work, each := range w.works {
		if slices.ContainsFunc(each.objects, func(o workv1.ManifestResourceMeta) bool { return scopeOf(o) == in && o.Name == name.Name }) {
			w.wake(work)
		}
	}
}
