// Package registration stands in for OCM's registration controller and agent: a cluster is Available while its agent
// renews a lease on the hub, and tainted while it is not.
package registration

import (
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

const (
	leaseName          = "managed-cluster-lease"
	defaultLeasePeriod = time.Minute
	// silentPeriods is how many lease periods may pass before a cluster is unreachable.
	silentPeriods = 5
)

type hub struct {
	client client.Client
}

// RunHub accepts clusters and tracks their leases until ctx ends.
func RunHub(ctx context.Context, kubeconfig, probeAddress string) error {
	mgr, err := kube.NewManager(kubeconfig, probeAddress, cache.Options{ByObject: map[client.Object]cache.ByObject{
		&coordinationv1.Lease{}: {Field: fields.OneTermEqualSelector("metadata.name", leaseName)},
	}})
	if err != nil {
		return err
	}
	if err := builder.ControllerManagedBy(mgr).
		For(&clusterv1.ManagedCluster{}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), hub{mgr.GetClient()})); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func (h hub) Reconcile(ctx context.Context, cluster *clusterv1.ManagedCluster) (reconcile.Result, error) {
	if !cluster.DeletionTimestamp.IsZero() {
		return reconcile.Result{}, nil
	}
	if retaint(cluster) {
		return reconcile.Result{}, h.client.Update(ctx, cluster)
	}
	if meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted) != nil {
		return h.checkLease(ctx, cluster)
	}
	if cluster.Spec.HubAcceptsClient {
		return reconcile.Result{}, h.accept(ctx, cluster)
	}
	return reconcile.Result{}, nil
}

func (h hub) accept(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	labels := map[string]string{clusterv1.ClusterNameLabelKey: cluster.Name}
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: cluster.Name, Labels: labels}},
		&coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Name, Name: leaseName, Labels: labels},
			Spec:       coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro())},
		},
	} {
		if err := client.IgnoreAlreadyExists(h.client.Create(ctx, object)); err != nil {
			return err
		}
	}
	meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{
		Type:    clusterv1.ManagedClusterConditionHubAccepted,
		Status:  metav1.ConditionTrue,
		Reason:  "HubClusterAdminAccepted",
		Message: "The hub accepts this cluster",
	})
	return h.client.Status().Update(ctx, cluster)
}

func (h hub) checkLease(ctx context.Context, cluster *clusterv1.ManagedCluster) (reconcile.Result, error) {
	var lease coordinationv1.Lease
	err := h.client.Get(ctx, client.ObjectKey{Namespace: cluster.Name, Name: leaseName}, &lease)
	if apierrors.IsNotFound(err) {
		return reconcile.Result{RequeueAfter: time.Second}, h.accept(ctx, cluster)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	if renewed := lease.Spec.RenewTime; renewed != nil {
		if left := time.Until(renewed.Add(silentPeriods * leasePeriod(cluster))); left > 0 {
			return reconcile.Result{RequeueAfter: left}, nil
		}
	}
	// It is the agent that makes the cluster Available again, and that write starts the next check.
	if meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{
		Type:    clusterv1.ManagedClusterConditionAvailable,
		Status:  metav1.ConditionUnknown,
		Reason:  "ManagedClusterLeaseUpdateStopped",
		Message: "The cluster's lease has not been renewed",
	}) {
		err = h.client.Status().Update(ctx, cluster)
	}
	return reconcile.Result{}, err
}

func leasePeriod(cluster *clusterv1.ManagedCluster) time.Duration {
	if cluster.Spec.LeaseDurationSeconds <= 0 {
		return defaultLeasePeriod
	}
	return time.Duration(cluster.Spec.LeaseDurationSeconds) * time.Second
}

// retaint makes the taints agree with the Available condition, and reports whether that changed them.
func retaint(cluster *clusterv1.ManagedCluster) bool {
	want := clusterv1.ManagedClusterTaintUnreachable
	switch {
	case meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable):
		want = ""
	case meta.IsStatusConditionFalse(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable):
		want = clusterv1.ManagedClusterTaintUnavailable
	}
	before := len(cluster.Spec.Taints)
	cluster.Spec.Taints = slices.DeleteFunc(cluster.Spec.Taints, func(taint clusterv1.Taint) bool {
		return taint.Key != want &&
			(taint.Key == clusterv1.ManagedClusterTaintUnreachable || taint.Key == clusterv1.ManagedClusterTaintUnavailable)
	})
	if want == "" || slices.ContainsFunc(cluster.Spec.Taints, func(taint clusterv1.Taint) bool { return taint.Key == want }) {
		return len(cluster.Spec.Taints) != before
	}
	cluster.Spec.Taints = append(cluster.Spec.Taints,
		clusterv1.Taint{Key: want, Effect: clusterv1.TaintEffectNoSelect, TimeAdded: metav1.Now()})
	return true
}
