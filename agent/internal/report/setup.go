package report

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// coalesceFor is how long news of mere progress waits for more. An outcome is sent at once.
const coalesceFor = 500 * time.Millisecond

type queue = workqueue.TypedRateLimitingInterface[v1alpha1.RolloutReference]

// Setup adds the reporter to a manager. Nothing here waits for the hub, so an agent can start while it is cut off.
// flush sends every report once more.
func Setup(manager ctrl.Manager, kubeconfig, cluster string) (flush func(context.Context) error, err error) {
	if cluster == "" {
		return nil, errors.New("--cluster-name is needed with --hub-kubeconfig")
	}
	hubConfig, unchanged, err := hubCredential(kubeconfig)
	if err != nil {
		return nil, err
	}
	// A fixed mapping spares the discovery call.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(v1alpha1.GroupVersion.WithKind("ClusterRolloutStatus"), meta.RESTScopeNamespace)
	mapper.Add(v1alpha1.GroupVersion.WithKind("ClusterAgentStatus"), meta.RESTScopeNamespace)
	hub, err := client.New(hubConfig, client.Options{Scheme: manager.GetScheme(), Mapper: mapper})
	if err != nil {
		return nil, fmt.Errorf("creating the hub's client: %w", err)
	}
	reports, err := cache.New(hubConfig, cache.Options{
		Scheme: manager.GetScheme(), Mapper: mapper, DefaultNamespaces: map[string]cache.Config{cluster: {}},
	})
	if err != nil {
		return nil, fmt.Errorf("creating the hub's cache: %w", err)
	}

	if err := setupAnnouncer(manager, hub, reports, cluster); err != nil {
		return nil, err
	}

	r := newReporter(cluster, manager.GetClient(), hub, clock.RealClock{})
	err = builder.TypedControllerManagedBy[v1alpha1.RolloutReference](manager).
		Named("report").
		Watches(&v1alpha1.BatchRelease{}, handler.TypedFuncs[client.Object, v1alpha1.RolloutReference]{
			CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { enqueue(q, e.Object) },
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { enqueue(q, e.ObjectNew) },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueue(q, e.Object) },
		}).
		WatchesRawSource(source.TypedFunc[v1alpha1.RolloutReference](func(ctx context.Context, q queue) error {
			return watchReports(ctx, reports, q)
		})).
		Complete(r)
	flush = func(ctx context.Context) error { return r.flush(ctx, manager.GetAPIReader()) }
	return flush, errors.Join(err, manager.AddHealthzCheck("hub-kubeconfig", unchanged))
}

func enqueue(q queue, o client.Object) {
	br := o.(*v1alpha1.BatchRelease)
	switch {
	case br.Spec.Fleet == nil:
	case describe(br).Phase == v1alpha1.ReportProgressing:
		q.AddAfter(br.Spec.Fleet.Rollout, coalesceFor)
	default:
		q.Add(br.Spec.Fleet.Rollout)
	}
}

// watchReports notices a report that was deleted or rewritten on the hub, or whose releases went while no agent ran.
func watchReports(ctx context.Context, reports cache.Cache, q queue) error {
	err := onHubChange(ctx, reports, &v1alpha1.ClusterRolloutStatus{}, func(report client.Object) {
		if rollout, ok := v1alpha1.RolloutOf(report.GetLabels()); ok {
			q.AddAfter(rollout, coalesceFor)
		}
	})
	if err != nil {
		return err
	}
	go func() {
		if err := reports.Start(ctx); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot watch the reports on the hub")
		}
	}()
	return nil
}

// onHubChange calls changed with each object of a kind that comes, changes or goes. It does not wait for the hub.
func onHubChange(ctx context.Context, hub cache.Cache, kind client.Object, changed func(client.Object)) error {
	informer, err := hub.GetInformer(ctx, kind, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	handle := func(o any) {
		if gone, ok := o.(toolscache.DeletedFinalStateUnknown); ok {
			o = gone.Obj
		}
		changed(o.(client.Object))
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: handle, UpdateFunc: func(_, o any) { handle(o) }, DeleteFunc: handle,
	})
	return err
}
