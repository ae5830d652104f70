// Package placement stands in for OCM's placement controller: it turns Placements into PlacementDecisions.
package placement

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

type controller struct {
	client client.Client
}

// Run schedules the hub's Placements until ctx ends.
func Run(ctx context.Context, kubeconfig, probeAddress string) error {
	mgr, err := kube.NewManager(kubeconfig, probeAddress, cache.Options{})
	if err != nil {
		return err
	}
	c := controller{mgr.GetClient()}
	all := handler.EnqueueRequestsFromMapFunc(c.placements)
	if err := builder.ControllerManagedBy(mgr).
		For(&clusterv1beta1.Placement{}).
		Owns(&clusterv1beta1.PlacementDecision{}).
		Watches(&clusterv1.ManagedCluster{}, all).
		Watches(&clusterv1beta2.ManagedClusterSet{}, all).
		Watches(&clusterv1beta2.ManagedClusterSetBinding{}, all).
		Complete(reconcile.AsReconciler(c.client, c)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// placements returns those in the object's namespace, or all of them if it has none.
func (c controller) placements(ctx context.Context, object client.Object) []reconcile.Request {
	var list clusterv1beta1.PlacementList
	if err := c.client.List(ctx, &list, client.InNamespace(object.GetNamespace())); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list Placements")
	}
	requests := make([]reconcile.Request, len(list.Items))
	for i := range list.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&list.Items[i])
	}
	return requests
}

func (c controller) Reconcile(ctx context.Context, placement *clusterv1beta1.Placement) (reconcile.Result, error) {
	if !placement.DeletionTimestamp.IsZero() || placement.Annotations[clusterv1beta1.PlacementDisableAnnotation] == "true" {
		return reconcile.Result{}, nil
	}
	hub, err := c.observe(ctx, placement.Namespace)
	if err != nil {
		return reconcile.Result{}, err
	}
	next, err := schedule(placement, hub, time.Now())
	if err != nil {
		return reconcile.Result{}, err
	}
	for _, decision := range next.decisions {
		if err := c.write(ctx, decision); err != nil {
			return reconcile.Result{}, err
		}
	}
	for _, old := range hub.decisions {
		wanted := slices.ContainsFunc(next.decisions, func(d *clusterv1beta1.PlacementDecision) bool { return d.Name == old.Name })
		if belongsTo(&old, placement) && !wanted {
			if err := client.IgnoreNotFound(c.client.Delete(ctx, &old)); err != nil {
				return reconcile.Result{}, err
			}
		}
	}

	before := placement.Status.DeepCopy()
	placement.Status.NumberOfSelectedClusters = next.selected
	placement.Status.DecisionGroups = next.groups
	for _, condition := range next.conditions {
		meta.SetStatusCondition(&placement.Status.Conditions, condition)
	}
	if !equality.Semantic.DeepEqual(before, &placement.Status) {
		if err := c.client.Status().Update(ctx, placement); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: next.recheckAfter}, nil
}

func (c controller) observe(ctx context.Context, namespace string) (inventory, error) {
	var (
		clusters  clusterv1.ManagedClusterList
		sets      clusterv1beta2.ManagedClusterSetList
		bindings  clusterv1beta2.ManagedClusterSetBindingList
		decisions clusterv1beta1.PlacementDecisionList
	)
	err := errors.Join(c.client.List(ctx, &clusters), c.client.List(ctx, &sets),
		c.client.List(ctx, &bindings, client.InNamespace(namespace)), c.client.List(ctx, &decisions))
	return inventory{clusters: clusters.Items, sets: sets.Items, bindings: bindings.Items, decisions: decisions.Items}, err
}

// write changes a decision's members or, failing that, its labels. OCM takes two passes over them as well, so that a
// reader can meet new members under old labels.
func (c controller) write(ctx context.Context, want *clusterv1beta1.PlacementDecision) error {
	have := &clusterv1beta1.PlacementDecision{}
	err := c.client.Get(ctx, client.ObjectKeyFromObject(want), have)
	if apierrors.IsNotFound(err) {
		have = &clusterv1beta1.PlacementDecision{ObjectMeta: want.ObjectMeta}
		err = c.client.Create(ctx, have)
	}
	switch {
	case err != nil:
		return err
	case !slices.Equal(members(have), members(want)):
		have.Status = want.Status
		return c.client.Status().Update(ctx, have)
	case !maps.Equal(have.Labels, want.Labels):
		have.Labels = want.Labels
		return c.client.Update(ctx, have)
	default:
		return nil
	}
}

func members(decision *clusterv1beta1.PlacementDecision) []string {
	names := make([]string, len(decision.Status.Decisions))
	for i, member := range decision.Status.Decisions {
		names[i] = member.ClusterName
	}
	return names
}

func belongsTo(decision *clusterv1beta1.PlacementDecision, placement *clusterv1beta1.Placement) bool {
	return decision.Namespace == placement.Namespace && decision.Labels[clusterv1beta1.PlacementLabel] == placement.Name
}
