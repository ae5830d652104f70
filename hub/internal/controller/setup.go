package controller

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

const (
	workers      = 4
	rolloutIndex = "rollout"
)

// Setup adds the controller to a manager that was made with ManagerOptions.
func Setup(manager ctrl.Manager, removalGrace time.Duration, guard *gate.Guard) error {
	caller, replies := &gate.Caller{Reader: manager.GetAPIReader(), Guard: guard}, make(chan event.TypedGenericEvent[types.NamespacedName])
	r := &Reconciler{
		gates: gate.NewRunner(caller.Do, func(owner types.NamespacedName) {
			replies <- event.TypedGenericEvent[types.NamespacedName]{Object: owner}
		}),
		client:       manager.GetClient(),
		live:         manager.GetAPIReader(),
		recorder:     manager.GetEventRecorder("fleetwave-hub"),
		clock:        clock.RealClock{},
		memories:     memories{byRollout: map[types.NamespacedName]*memory{}},
		removalGrace: removalGrace,
	}
	everyRollout := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request { return r.rolloutsUsing(ctx, "", "") })
	b := ctrl.NewControllerManagedBy(manager).
		For(&v1alpha1.FleetRollout{}, builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).
		Watches(&clusterv1beta1.Placement{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []ctrl.Request {
			return r.rolloutsUsing(ctx, o.GetNamespace(), o.GetName())
		})).
		Watches(&clusterv1beta1.PlacementDecision{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []ctrl.Request {
			return r.rolloutsUsing(ctx, o.GetNamespace(), o.GetLabels()[clusterv1beta1.PlacementLabel])
		})).
		Watches(&clusterv1.ManagedCluster{}, everyRollout, builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld.(*clusterv1.ManagedCluster), e.ObjectNew.(*clusterv1.ManagedCluster)
			return fleet.Reachable(before) != fleet.Reachable(after) || !maps.Equal(before.Labels, after.Labels) || !slices.Equal(before.Status.ClusterClaims, after.Status.ClusterClaims)
		}})).
		Watches(&addonv1alpha1.ManagedClusterAddOn{}, everyRollout, builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			return addon.Absence("", e.ObjectOld.(*addonv1alpha1.ManagedClusterAddOn)) != addon.Absence("", e.ObjectNew.(*addonv1alpha1.ManagedClusterAddOn))
		}})).
		Watches(&v1alpha1.ClusterAgentStatus{}, everyRollout, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&clusterv1beta2.ManagedClusterSet{}, everyRollout, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&clusterv1beta2.ManagedClusterSetBinding{}, everyRollout, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(source.Channel(replies, handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, owner types.NamespacedName) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: owner}}
		}))).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			NewQueue:                r.newQueue,
			// The default backs off to a quarter of an hour, in which deadlines and soaks would end unseen.
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](10*time.Millisecond, 10*time.Second),
			// A read waits for the cache to show our own writes, which it never does if the watch misses one.
			ReconciliationTimeout: 5 * time.Minute,
		})

	for _, part := range []client.Object{&workv1.ManifestWork{}, &v1alpha1.ClusterRolloutStatus{}, &v1alpha1.FleetRevision{}, &v1alpha1.RolloutApproval{}} {
		err := manager.GetFieldIndexer().IndexField(context.Background(), part, rolloutIndex, func(o client.Object) []string {
			rollout, _ := rolloutOf(o)
			return []string{rollout.Namespace + "/" + rollout.Name}
		})
		if err != nil {
			return err
		}
		b = b.Watches(part, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []ctrl.Request {
			if rollout, ok := rolloutOf(o); ok {
				return []ctrl.Request{{NamespacedName: client.ObjectKey(rollout)}}
			}
			return nil
		}))
	}
	return b.Complete(r)
}

func rolloutOf(o client.Object) (v1alpha1.RolloutReference, bool) {
	if approval, ok := o.(*v1alpha1.RolloutApproval); ok {
		return v1alpha1.RolloutReference{Namespace: approval.Namespace, Name: approval.Spec.Rollout}, true
	}
	return v1alpha1.RolloutOf(o.GetLabels())
}

// rolloutsUsing returns the rollouts that name a Placement, or with no namespace all of them.
func (r *Reconciler) rolloutsUsing(ctx context.Context, namespace, placement string) []ctrl.Request {
	var rollouts v1alpha1.FleetRolloutList
	if err := r.client.List(ctx, &rollouts, client.InNamespace(namespace), client.UnsafeDisableDeepCopy, client.DisableReadYourWritesConsistency); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list FleetRollouts")
	}
	var requests []ctrl.Request
	for i := range rollouts.Items {
		rollout := &rollouts.Items[i]
		if namespace == "" || slices.ContainsFunc(rollout.Spec.PlacementRefs, func(stage v1alpha1.Stage) bool { return stage.Name == placement }) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(rollout)})
		}
	}
	return requests
}
