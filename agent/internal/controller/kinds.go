package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"

	kruisev1alpha1 "github.com/openkruise/kruise-api/apps/v1alpha1"
	kruisev1beta1 "github.com/openkruise/kruise-api/apps/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1alpha3 "sigs.k8s.io/gateway-api/apis/v1alpha3"

	"github.com/fleetwave/fleetwave/agent/internal/route"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/advancedstatefulset"
	"github.com/fleetwave/fleetwave/agent/internal/workload/cloneset"
	"github.com/fleetwave/fleetwave/agent/internal/workload/daemonset"
	"github.com/fleetwave/fleetwave/agent/internal/workload/deployment"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/agent/internal/workload/statefulset"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// ManagerOptions returns the scheme and the cache that the controller depends on.
func ManagerOptions() ctrl.Options {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(
		clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme),
		kruisev1alpha1.AddToScheme(scheme), kruisev1beta1.AddToScheme(scheme),
		gatewayv1.Install(scheme), gatewayv1alpha3.Install(scheme),
	))
	return ctrl.Options{Scheme: scheme, Cache: cache.Options{
		DefaultTransform: cache.TransformStripManagedFields(),
		ByObject:         map[client.Object]cache.ByObject{&corev1.Node{}: {Transform: daemonset.TrimNode}},
	}}
}

// kinds starts to watch a kind when a release first names it. So the agent runs on a cluster without OpenKruise or
// Gateway API, and caches nothing of a kind that nobody releases.
type kinds struct {
	all    map[schema.GroupVersionKind]workload.Kind
	client client.Client
	watch  func(kind string, watch workload.Watch) error

	mu      sync.Mutex
	watched map[schema.GroupVersionKind]bool
}

func newKinds(clients manifest.Clients, watch func(string, workload.Watch) error) *kinds {
	k := &kinds{
		client: clients.Cached, watch: watch,
		all: map[schema.GroupVersionKind]workload.Kind{}, watched: map[schema.GroupVersionKind]bool{},
	}
	for _, kind := range []workload.Kind{
		deployment.New(clients), statefulset.New(clients), daemonset.New(clients), cloneset.New(clients), advancedstatefulset.New(clients),
	} {
		k.all[kind.GroupVersionKind()] = kind
	}
	return k
}

// observe fails with a NoMatch error while the cluster does not serve the release's kind.
func (k *kinds) observe(ctx context.Context, br *v1alpha1.BatchRelease) (workload.Control, error) {
	name := schema.FromAPIVersionAndKind(br.Spec.WorkloadRef.APIVersion, br.Spec.WorkloadRef.Kind)
	kind, ok := k.all[name]
	if !ok {
		return nil, fmt.Errorf("spec.workloadRef: this agent cannot release %s", name)
	}
	if err := k.ensureWatched(name, kind.Watches); err != nil {
		return nil, err
	}
	return kind.Observe(ctx, br)
}

// inheritedSize adds up the workloads whose size a release's own is to take over. A DaemonSet's is not to be set.
func (k *kinds) inheritedSize(ctx context.Context, br *v1alpha1.BatchRelease) (sum int32, _ error) {
	replacement := workload.Replacement(br)
	if !replacement.KeepSize || br.Spec.WorkloadRef.Kind == "DaemonSet" {
		return 0, nil
	}
	for _, ref := range replacement.Workloads {
		kind, known := k.all[schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)]
		if !known || ref.Namespace != br.Namespace {
			continue
		}
		size, err := kind.SizeOf(ctx, client.ObjectKey{Namespace: br.Namespace, Name: ref.Name})
		if err != nil && !meta.IsNoMatchError(err) {
			return 0, fmt.Errorf("reading %s: %w", ref, err)
		}
		sum += size
	}
	return sum, nil
}

// watchRoutes does nothing on a cluster that has no Gateway API.
func (k *kinds) watchRoutes() error {
	err := k.ensureWatched(route.Kind, func() []workload.Watch {
		return []workload.Watch{{Object: workload.MetadataOf(route.Kind), Workload: client.Object.GetName}}
	})
	if meta.IsNoMatchError(err) {
		return nil
	}
	return err
}

func (k *kinds) ensureWatched(name schema.GroupVersionKind, watches func() []workload.Watch) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.watched[name] {
		return nil
	}
	if _, err := k.client.RESTMapper().RESTMapping(name.GroupKind(), name.Version); err != nil {
		return err
	}
	for _, watch := range watches() {
		if err := k.watch(name.Kind, watch); err != nil {
			return err
		}
	}
	k.watched[name] = true
	return nil
}
