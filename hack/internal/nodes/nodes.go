// Package nodes stands in for a cluster's kubelets. No container runs: a pod's images and annotations decide what becomes
// of it, and its status is written as a kubelet would write it.
package nodes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

const count = 3

// Nodes returns the nodes that each cluster starts with.
func Nodes() []*corev1.Node {
	var nodes []*corev1.Node
	for i := 1; i <= count; i++ {
		name := fmt.Sprintf("node%d", i)
		nodes = append(nodes, &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
				corev1.LabelHostname:   name,
				corev1.LabelOSStable:   "linux",
				corev1.LabelArchStable: "amd64",
			}},
			Status: corev1.NodeStatus{Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeInternalIP, Address: fmt.Sprintf("10.244.0.%d", i)},
			}},
		})
	}
	return nodes
}

// Run serves every node of a cluster, and their pods, until ctx ends.
func Run(ctx context.Context, kubeconfig, probeAddress string) error {
	mgr, err := kube.NewManager(kubeconfig, probeAddress, cache.Options{DefaultTransform: cache.TransformStripManagedFields()})
	if err != nil {
		return err
	}
	c := mgr.GetClient()
	if err := errors.Join(
		builder.ControllerManagedBy(mgr).For(&corev1.Node{}).Complete(reconcile.AsReconciler(c, joiner{c})),
		builder.ControllerManagedBy(mgr).For(&corev1.Pod{}).WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
			Complete(&kubelet{client: c, uncached: mgr.GetAPIReader(), pods: newLives()}),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// joiner makes a new node Ready, once, so that a condition which a test sets stays.
type joiner struct{ client client.Client }

func (j joiner) Reconcile(ctx context.Context, node *corev1.Node) (reconcile.Result, error) {
	if slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }) {
		return reconcile.Result{}, nil
	}
	node.Status.Capacity = corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("1000"),
		corev1.ResourceMemory:           resource.MustParse("4Ti"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Ti"),
		corev1.ResourcePods:             resource.MustParse("1000"),
	}
	node.Status.Allocatable = node.Status.Capacity
	node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady",
		LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now(),
	})
	return reconcile.Result{}, unlessOvertaken(j.client.Status().Update(ctx, node))
}
