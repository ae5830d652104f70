// Package work stands in for OCM's work agent: it delivers a cluster's ManifestWorks and reports on them.
//
// As in OCM, delivery and status are two controllers that race. Status can therefore describe an object from before
// the latest spec was applied, under the latest generation, and the hub has to cope with that here too.
package work

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/workqueue"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

const (
	// fieldManager is what the API server derives from the user agent of OCM's work agent.
	fieldManager = "work-agent"
	workers      = 10
)

// spoke is the cluster that receives the manifests.
type spoke struct {
	client  client.Client
	dynamic dynamic.Interface
}

// Run delivers the named cluster's works until ctx ends.
func Run(ctx context.Context, hubKubeconfig, spokeKubeconfig, cluster, probeAddress string) error {
	target, err := connect(spokeKubeconfig)
	if err != nil {
		return err
	}
	mgr, err := kube.NewManager(hubKubeconfig, probeAddress, cache.Options{
		DefaultNamespaces: map[string]cache.Config{cluster: {}},
	})
	if err != nil {
		return err
	}
	hub := mgr.GetClient()
	options := controller.Options{MaxConcurrentReconciles: workers, CacheSyncTimeout: 24 * time.Hour}

	if err := builder.ControllerManagedBy(mgr).Named("delivery").WithOptions(options).
		For(&workv1.ManifestWork{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: needsDelivery})).
		Complete(reconcile.AsReconciler(hub, newDelivery(hub, target, mgr.GetConfig().Host))); err != nil {
		return err
	}

	rules, err := newRuleEvaluator()
	if err != nil {
		return err
	}
	status := &reporter{hub: hub, rules: rules, watches: newWatches(target.dynamic)}
	if err := builder.ControllerManagedBy(mgr).Named("status").WithOptions(options).
		For(&workv1.ManifestWork{}).
		WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			status.watches.start(queue.Add)
			return nil
		})).
		Complete(status); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func connect(kubeconfig string) (s spoke, err error) {
	config, err := kube.Config(kubeconfig)
	if err != nil {
		return s, err
	}
	config.UserAgent = fieldManager
	s.client, err = client.New(config, client.Options{Scheme: kube.Scheme()})
	if err != nil {
		return s, err
	}
	s.dynamic, err = dynamic.NewForConfig(config)
	return s, err
}

// needsDelivery leaves out a change to annotations alone, as OCM does.
func needsDelivery(e event.UpdateEvent) bool {
	return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() ||
		e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() ||
		!maps.Equal(e.ObjectOld.GetLabels(), e.ObjectNew.GetLabels())
}

func (s spoke) resource(id workv1.ResourceIdentifier, version string) dynamic.ResourceInterface {
	return s.dynamic.Resource(schema.GroupVersionResource{Group: id.Group, Version: version, Resource: id.Resource}).Namespace(id.Namespace)
}

func identify(m workv1.ManifestResourceMeta) workv1.ResourceIdentifier {
	return workv1.ResourceIdentifier{Group: m.Group, Resource: m.Resource, Namespace: m.Namespace, Name: m.Name}
}

// updateStatus writes the work's status if it differs from before.
func updateStatus(ctx context.Context, hub client.Client, work *workv1.ManifestWork, before *workv1.ManifestWorkStatus) error {
	if equality.Semantic.DeepEqual(before, &work.Status) {
		return nil
	}
	return hub.Status().Update(ctx, work)
}

func wasApplied(work *workv1.ManifestWork) bool {
	return meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied) != nil
}
