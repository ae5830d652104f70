package controller

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/part"
)

// sharingTime is how long a rollout may go without a change to any work, and still have the next share memory.
const sharingTime = time.Hour

// ManagerOptions returns the scheme, cache and client that the controller depends on.
func ManagerOptions() ctrl.Options {
	scheme := runtime.NewScheme()
	ours, err := labels.NewRequirement(v1alpha1.RolloutLabel, selection.Exists, nil)
	utilruntime.Must(err)
	builder := runtime.NewSchemeBuilder(
		v1alpha1.AddToScheme, workv1.Install, clusterv1.Install, clusterv1beta1.Install, clusterv1beta2.Install, addonv1alpha1.Install,
		corev1.AddToScheme, rbacv1.AddToScheme, appsv1.AddToScheme,
	)
	utilruntime.Must(builder.AddToScheme(scheme))
	return ctrl.Options{
		Scheme: scheme,
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&workv1.ManifestWork{}:               {Label: labels.NewSelector().Add(*ours), Transform: transform(shareSpecs())},
				&clusterv1.ManagedCluster{}:          {Transform: transform(trimCluster)},
				&addonv1alpha1.ManagedClusterAddOn{}: {Field: addon.Selector, Transform: transform(trimAddOn)},
				&rbacv1.RoleBinding{}:                {Field: addon.BindingSelector},
				metadataOf(v1alpha1.SecretKind):      {Transform: transform(trimMetadata)},
				metadataOf(v1alpha1.ConfigMapKind):   {Transform: transform(trimMetadata)},
			},
		},
		Client: client.Options{Cache: &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}},
	}
}

func transform[T client.Object](change func(T)) toolscache.TransformFunc {
	return func(in any) (any, error) {
		if object, ok := in.(T); ok {
			object.SetManagedFields(nil)
			change(object)
		}
		return in, nil
	}
}

// shareSpecs lets a work use the bytes of the rollout's last one wherever they are the same, so that a template of
// 500 KB is not held once for each cluster.
func shareSpecs() func(*workv1.ManifestWork) {
	latest := utilcache.NewExpiring()
	pools := newPartPools()
	return func(work *workv1.ManifestWork) {
		if _, isPart := work.Annotations[part.Annotation]; isPart {
			pools.share(work)
			return
		}
		if found, ok := latest.Get(work.Name); ok {
			last := found.(workv1.ManifestWorkSpec)
			manifests := work.Spec.Workload.Manifests
			for i, known := range last.Workload.Manifests[:min(len(manifests), len(last.Workload.Manifests))] {
				if bytes.Equal(known.Raw, manifests[i].Raw) {
					manifests[i] = known
				}
			}
			if reflect.DeepEqual(last.ManifestConfigs, work.Spec.ManifestConfigs) {
				work.Spec.ManifestConfigs = last.ManifestConfigs
			}
		}
		latest.Set(work.Name, work.Spec, sharingTime)
	}
}

func trimCluster(cluster *clusterv1.ManagedCluster) {
	// A policy may read any annotation for a time zone, and no zone has a long name.
	const maxZone = 64
	delete(cluster.Annotations, corev1.LastAppliedConfigAnnotation)
	for key, value := range cluster.Annotations {
		if len(value) > maxZone {
			cluster.Annotations[key] = strings.Clone(value[:maxZone])
		}
	}
	cluster.Spec = clusterv1.ManagedClusterSpec{}
	cluster.Status = clusterv1.ManagedClusterStatus{
		Version:       cluster.Status.Version,
		ClusterClaims: cluster.Status.ClusterClaims,
		Conditions:    only(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable),
	}
}

func trimAddOn(addOn *addonv1alpha1.ManagedClusterAddOn) {
	addOn.Annotations = nil
	addOn.Status = addonv1alpha1.ManagedClusterAddOnStatus{
		Conditions: only(addOn.Status.Conditions, addonv1alpha1.ManagedClusterAddOnConditionAvailable),
	}
}

func only(conditions []metav1.Condition, conditionType string) []metav1.Condition {
	return slices.Clone(slices.DeleteFunc(conditions, func(c metav1.Condition) bool { return c.Type != conditionType }))
}
