package report

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/feature"
)

// withdrawTimeout is how long a hub that does not answer can hold up the agent's exit.
const withdrawTimeout = 2 * time.Second

// announcer keeps this cluster's ClusterAgentStatus on the hub.
type announcer struct {
	name client.ObjectKey
	crds client.Reader
	hub  client.Client
}

func setupAnnouncer(m ctrl.Manager, hub client.Client, hubCache cache.Cache, cluster string) error {
	if err := apiextensionsv1.AddToScheme(m.GetScheme()); err != nil {
		return err
	}
	a := &announcer{name: client.ObjectKey{Namespace: cluster, Name: v1alpha1.AgentStatusName}, crds: m.GetAPIReader(), hub: hub}
	if err := m.Add(manager.RunnableFunc(a.withdrawAtExit)); err != nil {
		return err
	}
	request := ctrl.Request{NamespacedName: a.name}
	ownCRDs := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, crd client.Object) []ctrl.Request {
		if slices.Contains(feature.CRDs(), crd.GetName()) {
			return []ctrl.Request{request}
		}
		return nil
	})
	return ctrl.NewControllerManagedBy(m).
		Named("features").
		Watches(&apiextensionsv1.CustomResourceDefinition{}, ownCRDs, builder.OnlyMetadata).
		WatchesRawSource(source.Func(func(ctx context.Context, q workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			return onHubChange(ctx, hubCache, &v1alpha1.ClusterAgentStatus{}, func(client.Object) { q.AddAfter(request, coalesceFor) })
		})).
		WithOptions(controller.Options{
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](100*time.Millisecond, maxRetryInterval),
		}).
		Complete(a)
}

func (a *announcer) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	stored := &v1alpha1.ClusterAgentStatus{}
	err := a.hub.Get(ctx, a.name, stored)
	missing := apierrors.IsNotFound(err)
	if err != nil && !missing {
		return ctrl.Result{}, fmt.Errorf("reading the ClusterAgentStatus: %w", err)
	}
	installed := make([]apiextensionsv1.CustomResourceDefinition, len(feature.CRDs()))
	for i, name := range feature.CRDs() {
		if err := a.crds.Get(ctx, client.ObjectKey{Name: name}, &installed[i]); client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, fmt.Errorf("reading CRD %s: %w", name, err)
		}
	}
	known := feature.Known(installed)
	if !missing && slices.Equal(stored.Status.Features, known) {
		return ctrl.Result{}, nil
	}
	stored.Namespace = a.name.Namespace
	stored.Name = a.name.Name
	stored.Status.Features = known
	if missing {
		return ctrl.Result{}, a.hub.Create(ctx, stored)
	}
	return ctrl.Result{}, a.hub.Update(ctx, stored)
}

// withdrawAtExit takes the list away, because the next agent may be of the first release, which would leave it standing.
func (a *announcer) withdrawAtExit(ctx context.Context) error {
	<-ctx.Done()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	status := &v1alpha1.ClusterAgentStatus{ObjectMeta: metav1.ObjectMeta{Namespace: a.name.Namespace, Name: a.name.Name}}
	if err := a.hub.Delete(ctx, status); client.IgnoreNotFound(err) != nil {
		ctrl.Log.Info("Cannot withdraw the ClusterAgentStatus", "error", err.Error())
	}
	return nil
}

// featuresOf returns those that reached this agent. The hub counts no success that lacks one which it sent.
func featuresOf(releases []v1alpha1.BatchRelease) ([]string, error) {
	used := sets.New[string]()
	for _, br := range releases {
		spec, err := json.Marshal(br.Spec)
		if err != nil {
			return nil, err
		}
		used.Insert(feature.Used("BatchRelease", spec)...)
	}
	return sets.List(used), nil
}
