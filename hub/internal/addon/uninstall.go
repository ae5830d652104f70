package addon

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/daemon"
)

// Uninstall readies a hub for the chart's removal. Agents go first: OCM needs the AddOnTemplate to run their own
// uninstall, and a cluster that reverts needs the hub controller to return its other objects.
func Uninstall(ctx context.Context, c client.Client, hub client.ObjectKey) error {
	manual := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"installStrategy":{"type":"Manual","placements":null}}}`))
	addOn := &addonv1alpha1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: Name}}
	if err := c.Patch(ctx, addOn, manual); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("stopping the add-on's install strategy: %w", err)
	}
	disabled := func(ctx context.Context) (bool, error) { return disableAll(ctx, c) }
	if err := wait.PollUntilContextCancel(ctx, 2*time.Second, true, disabled); err != nil {
		return fmt.Errorf("disabling the add-on: %w", err)
	}
	if err := daemon.StopDeployment(ctx, c, hub); err != nil {
		return err
	}

	var bindings rbacv1.RoleBindingList
	err := c.List(ctx, &bindings, client.MatchingFieldsSelector{Selector: BindingSelector})
	for _, binding := range bindings.Items {
		err = errors.Join(err, revoke(ctx, c, binding.Namespace))
	}
	return errors.Join(err,
		removeFinalizer(ctx, c, v1alpha1.GroupVersion.WithKind("FleetRolloutList"), v1alpha1.RolloutFinalizer),
		removeFinalizer(ctx, c, v1alpha1.GroupVersion.WithKind("FleetRevisionList"), v1alpha1.RevisionFinalizer),
		removeFinalizer(ctx, c, corev1.SchemeGroupVersion.WithKind("SecretList"), v1alpha1.RevisionFinalizer,
			client.HasLabels{v1alpha1.StoredContentLabel}))
}

// removeFinalizer reads only metadata, since the templates can be large, and Secrets are secret.
func removeFinalizer(ctx context.Context, c client.Client, kind schema.GroupVersionKind, name string, only ...client.ListOption) error {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind)
	err := c.List(ctx, &list, only...)
	for _, object := range list.Items {
		patch := client.MergeFromWithOptions(object.DeepCopy(), client.MergeFromWithOptimisticLock{})
		if controllerutil.RemoveFinalizer(&object, name) {
			err = errors.Join(err, client.IgnoreNotFound(c.Patch(ctx, &object, patch)))
		}
	}
	return err
}

// disableAll reports whether no cluster has the add-on any more.
func disableAll(ctx context.Context, c client.Client) (bool, error) {
	var addOns addonv1alpha1.ManagedClusterAddOnList
	if err := c.List(ctx, &addOns, client.MatchingFieldsSelector{Selector: Selector}); err != nil {
		return false, err
	}
	if len(addOns.Items) == 0 {
		return true, nil
	}
	var clusters []string
	for _, addOn := range addOns.Items {
		clusters = append(clusters, addOn.Namespace)
		if addOn.DeletionTimestamp != nil {
			continue
		}
		if err := c.Delete(ctx, &addOn); client.IgnoreNotFound(err) != nil {
			return false, err
		}
	}
	first := clusters[:min(len(clusters), 10)]
	ctrl.LoggerFrom(ctx).Info("Waiting for agents to hand their workloads back", "clusters", len(clusters), "first", first)
	return false, nil
}
