package controller

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"k8s.io/utils/keymutex"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetwave/fleetwave/agent/internal/release/siblings"
	"github.com/fleetwave/fleetwave/agent/internal/route"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

const (
	workers       = 4
	workloadIndex = "workload"
)

// Setup adds the controller to a manager that was made with ManagerOptions. While uninstalling, it only ends releases.
func Setup(manager ctrl.Manager, caller *gate.Caller, uninstalling bool) error {
	watcher, err := client.NewWithWatch(manager.GetConfig(), client.Options{
		HTTPClient: manager.GetHTTPClient(), Scheme: manager.GetScheme(), Mapper: manager.GetRESTMapper(),
	})
	if err != nil {
		return err
	}
	woken := make(chan event.TypedGenericEvent[types.NamespacedName])
	wake := func(name types.NamespacedName) { woken <- event.TypedGenericEvent[types.NamespacedName]{Object: name} }
	r := &Reconciler{
		client:       client.WithFieldOwner(manager.GetClient(), manifest.FieldManager),
		live:         manager.GetAPIReader(),
		gates:        gate.NewRunner(caller.Do, wake),
		pods:         &podWatches{client: watcher, wake: wake, running: map[types.NamespacedName]podWatch{}},
		recorder:     manager.GetEventRecorder("fleetwave-agent"),
		clock:        clock.RealClock{},
		uninstalling: uninstalling,
		workloads:    keymutex.NewHashed(16 * workers),
	}
	err = manager.GetFieldIndexer().IndexField(context.Background(), &v1alpha1.BatchRelease{}, workloadIndex, func(o client.Object) []string {
		br := o.(*v1alpha1.BatchRelease)
		keys := []string{br.Spec.WorkloadRef.Kind + "/" + br.Spec.WorkloadRef.Name}
		for _, name := range route.All(br) {
			keys = append(keys, route.Kind.Kind+"/"+name)
		}
		return keys
	})
	if err != nil {
		return err
	}

	edited := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})
	c, err := ctrl.NewControllerManagedBy(manager).
		For(&v1alpha1.BatchRelease{}, builder.WithPredicates(edited)).
		WatchesRawSource(source.Channel(woken, handler.TypedEnqueueRequestsFromMapFunc(requestFor))).
		Watches(&v1alpha1.BatchRelease{}, handler.EnqueueRequestsFromMapFunc(r.neighbours), builder.WithPredicates(predicate.Funcs{
			UpdateFunc: func(e event.UpdateEvent) bool {
				return siblings.Concerned(&e.ObjectOld.(*v1alpha1.BatchRelease).Status, &e.ObjectNew.(*v1alpha1.BatchRelease).Status)
			},
		})).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			// The default backs off to a quarter of an hour, which would outlast a progress deadline.
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](10*time.Millisecond, 10*time.Second),
		}).
		Build(r)
	r.kinds = newKinds(manifest.Clients{Cached: r.client, Live: r.live}, func(kind string, watch workload.Watch) error {
		concerned := func(ctx context.Context, o client.Object) []ctrl.Request {
			return r.releasesOf(ctx, o.GetNamespace(), kind, watch.Workload(o))
		}
		return c.Watch(source.Kind(manager.GetCache(), watch.Object, handler.EnqueueRequestsFromMapFunc(concerned)))
	})
	return err
}

func requestFor(_ context.Context, name types.NamespacedName) []ctrl.Request {
	return []ctrl.Request{{NamespacedName: name}}
}

// neighbours returns the releases that wait on one: its siblings, and its rivals for the workload.
func (r *Reconciler) neighbours(ctx context.Context, o client.Object) []ctrl.Request {
	br := o.(*v1alpha1.BatchRelease)
	requests := r.releasesOf(ctx, br.Namespace, br.Spec.WorkloadRef.Kind, br.Spec.WorkloadRef.Name)
	if br.Spec.Fleet != nil {
		for _, sibling := range br.Spec.Fleet.Siblings {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey(sibling)})
		}
	}
	return requests
}

func (r *Reconciler) releasesOf(ctx context.Context, namespace, kind, name string) []ctrl.Request {
	var releases v1alpha1.BatchReleaseList
	ofWorkload := client.MatchingFields{workloadIndex: kind + "/" + name}
	err := r.client.List(ctx, &releases, client.InNamespace(namespace), ofWorkload, client.UnsafeDisableDeepCopy)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot find the releases of a workload", "namespace", namespace, "name", name)
	}
	requests := make([]ctrl.Request, len(releases.Items))
	for i := range releases.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&releases.Items[i])
	}
	return requests
}
