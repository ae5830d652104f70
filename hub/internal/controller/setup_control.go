package controller

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dependency"
)

const (
	// dependsOnIndex has a rollout under each that it depends on, and under anyDependency.
	dependsOnIndex = "dependsOn"
	anyDependency  = "*"
)

type requestQueue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// bell is a source of requests that may be put off. Until its controller starts, it drops them: that begins with every object.
type bell struct{ queue atomic.Pointer[requestQueue] }

func (b *bell) Start(_ context.Context, queue requestQueue) error {
	b.queue.Store(&queue)
	return nil
}

func (b *bell) String() string { return "bell" }

func (b *bell) ring(request ctrl.Request, after time.Duration) {
	if queue := b.queue.Load(); queue != nil {
		(*queue).AddAfter(request, after)
	}
}

func (r *Reconciler) wakeRollout(rollout v1alpha1.RolloutReference, after time.Duration) {
	r.rolloutBell.ring(ctrl.Request{NamespacedName: client.ObjectKey(rollout)}, after)
}

func (r *Reconciler) wakePolicies() { r.policyBell.ring(everyPolicy, policyStatusGap) }

// watchControl wakes a rollout when a policy or one of its dependencies changes.
func (r *Reconciler) watchControl(b *builder.Builder, indexer client.FieldIndexer) error {
	b.WatchesRawSource(&r.rolloutBell)
	b.Watches(&v1alpha1.RolloutPolicy{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		r.rulebook.changes.Add(1)
		return rolloutsAmong(ctx, r.client, client.InNamespace(metav1.NamespaceAll))
	}), builder.WithPredicates(predicate.Funcs{UpdateFunc: ruleChanged}))
	// A namespace's metadata is watched from when a policy first needs it, since a hub has one for each cluster.
	r.watchNamespaces = sync.OnceValue(func() error {
		inNamespace := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []ctrl.Request {
			r.wakePolicies()
			return rolloutsAmong(ctx, r.client, client.InNamespace(o.GetName()))
		})
		return r.metadata.controller.Watch(
			source.Kind[client.Object](r.metadata.cache, namespaceMetadata(), inNamespace, predicate.LabelChangedPredicate{}))
	})

	dependents := func(key func(*v1alpha1.FleetRollout) string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []ctrl.Request {
			return rolloutsAmong(ctx, r.client, client.MatchingFields{dependsOnIndex: key(o.(*v1alpha1.FleetRollout))})
		})
	}
	b.Watches(&v1alpha1.FleetRollout{}, dependents(func(rollout *v1alpha1.FleetRollout) string { return indexKey(rollout.Reference()) }))
	// Any change to a dependsOn may make or break a cycle.
	b.Watches(&v1alpha1.FleetRollout{}, dependents(func(rollout *v1alpha1.FleetRollout) string {
		if len(rollout.Spec.DependsOn) == 0 {
			return ""
		}
		return anyDependency
	}), builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	return indexer.IndexField(context.Background(), &v1alpha1.FleetRollout{}, dependsOnIndex, func(o client.Object) (keys []string) {
		rollout := o.(*v1alpha1.FleetRollout)
		for _, entry := range rollout.Spec.DependsOn {
			keys = append(keys, indexKey(dependency.Reference(rollout, entry)), anyDependency)
		}
		return keys
	})
}

// setupPolicies adds the controller that writes the policies' statuses.
func (r *Reconciler) setupPolicies(manager ctrl.Manager) error {
	soon := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
		r.wakePolicies()
		return nil
	})
	return ctrl.NewControllerManagedBy(manager).Named("rolloutpolicy").
		WatchesRawSource(&r.policyBell).
		Watches(&v1alpha1.RolloutPolicy{}, handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
			return []ctrl.Request{everyPolicy}
		}), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.RolloutPolicy{}, soon).
		Watches(&clusterv1.ManagedCluster{}, soon, builder.WithPredicates(predicate.Funcs{UpdateFunc: r.rulebook.clusterChanged})).
		Watches(&v1alpha1.FleetRollout{}, soon, builder.WithPredicates(predicate.Funcs{UpdateFunc: bearingChanged})).
		WithOptions(controller.Options{RateLimiter: newRateLimiter(), ReconciliationTimeout: passTimeout}).
		Complete(reconcile.Func(r.reconcilePolicies))
}

// bearingChanged reports whether a policy's status may now say something else of a rollout.
func bearingChanged(e event.UpdateEvent) bool {
	before := e.ObjectOld.(*v1alpha1.FleetRollout)
	after := e.ObjectNew.(*v1alpha1.FleetRollout)
	return !maps.Equal(before.Labels, after.Labels) || isLetGo(before) != isLetGo(after) ||
		!equality.Semantic.DeepEqual(before.Status.ChangeControl, after.Status.ChangeControl)
}
