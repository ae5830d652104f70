package registration

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

const retryInterval = 200 * time.Millisecond

type agent struct {
	hub, spoke client.Client
	discovery  discovery.ServerVersionInterface
	name       string
}

// RunAgent renews the named cluster's lease, and reports its status and claims, until ctx ends.
func RunAgent(ctx context.Context, hubKubeconfig, spokeKubeconfig, name string) (err error) {
	a := agent{name: name}
	a.hub, err = kube.NewClient(hubKubeconfig)
	if err != nil {
		return err
	}
	a.spoke, err = kube.NewClient(spokeKubeconfig)
	if err != nil {
		return err
	}
	config, err := kube.Config(spokeKubeconfig)
	if err != nil {
		return err
	}
	a.discovery, err = discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	for {
		next, err := a.heartbeat(ctx)
		if err != nil {
			log.FromContext(ctx).Error(err, "Heartbeat failed")
			next = retryInterval
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(next):
		}
	}
}

// heartbeat returns the time until the next one.
func (a agent) heartbeat(ctx context.Context) (time.Duration, error) {
	var lease coordinationv1.Lease
	if err := a.hub.Get(ctx, client.ObjectKey{Namespace: a.name, Name: leaseName}, &lease); err != nil {
		return 0, err
	}
	lease.Spec.RenewTime = new(metav1.NowMicro())
	if err := a.hub.Update(ctx, &lease); err != nil {
		return 0, err
	}

	var cluster clusterv1.ManagedCluster
	if err := a.hub.Get(ctx, client.ObjectKey{Name: a.name}, &cluster); err != nil {
		return 0, err
	}
	before := cluster.Status.DeepCopy()
	// OCM keeps the version up to date. Here it is set once, so that a test can stage an upgrade.
	if cluster.Status.Version.Kubernetes == "" {
		version, err := a.discovery.ServerVersion()
		if err != nil {
			return 0, err
		}
		cluster.Status.Version.Kubernetes = version.String()
	}
	a.observe(ctx, &cluster.Status)
	if equality.Semantic.DeepEqual(before, &cluster.Status) {
		return leasePeriod(&cluster), nil
	}
	return leasePeriod(&cluster), a.hub.Status().Update(ctx, &cluster)
}

func (a agent) observe(ctx context.Context, status *clusterv1.ManagedClusterStatus) {
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type:    clusterv1.ManagedClusterConditionJoined,
		Status:  metav1.ConditionTrue,
		Reason:  "ManagedClusterJoined",
		Message: "The cluster's agent has reached the hub",
	})
	available := metav1.Condition{
		Type:    clusterv1.ManagedClusterConditionAvailable,
		Status:  metav1.ConditionTrue,
		Reason:  "ManagedClusterAvailable",
		Message: "The cluster's API server answers",
	}
	var claims clusterv1alpha1.ClusterClaimList
	if err := a.spoke.List(ctx, &claims); err != nil {
		available.Status = metav1.ConditionFalse
		available.Reason = "ManagedClusterKubeAPIServerUnavailable"
		available.Message = err.Error()
	} else {
		status.ClusterClaims = nil
		for _, claim := range claims.Items {
			status.ClusterClaims = append(status.ClusterClaims, clusterv1.ManagedClusterClaim{Name: claim.Name, Value: claim.Spec.Value})
		}
	}
	meta.SetStatusCondition(&status.Conditions, available)
}
