// Package predelete lets the add-on's uninstall Job run wherever the agent does.
//
// OCM gives an add-on's Deployments the cluster's registry mirrors and node placement, but not its pre-delete Job, and a
// Job's pod template cannot be changed. So the agent, which still runs when that Job arrives, replaces it with one that
// has them. OCM looks the Job up by its name, and cannot update it either.
package predelete

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

const (
	// placedAnnotation holds the generation of the Deployment that a Job was made to follow. Without it, a webhook that
	// changes each new Job would have it replaced without end.
	placedAnnotation = "fleetwave.io/placed-as-generation"
	replaceTimeout   = 10 * time.Second
)

// Reconciler replaces the uninstall Job of one agent.
type Reconciler struct {
	// Client writes, and Live reads without a cache.
	Client client.Writer
	Live   client.Reader
	// Agent names the agent's Deployment.
	Agent client.ObjectKey
}

// Setup watches the one Job that is named after the agent's Deployment.
func Setup(manager ctrl.Manager, agent client.ObjectKey) error {
	jobs, err := cache.New(manager.GetConfig(), cache.Options{
		Scheme: manager.GetScheme(), Mapper: manager.GetRESTMapper(),
		DefaultNamespaces:    map[string]cache.Config{agent.Namespace: {}},
		DefaultFieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, agent.Name+"-uninstall"),
	})
	if err != nil {
		return fmt.Errorf("creating the cache of the uninstall Job: %w", err)
	}
	if err := manager.Add(jobs); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(manager).
		Named("predelete").
		WatchesRawSource(source.Kind(jobs, &batchv1.Job{}, &handler.TypedEnqueueRequestForObject[*batchv1.Job]{})).
		Complete(&Reconciler{Client: manager.GetClient(), Live: manager.GetAPIReader(), Agent: agent})
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	job, agent := &batchv1.Job{}, &appsv1.Deployment{}
	if err := r.Live.Get(ctx, request.NamespacedName, job); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := r.Live.Get(ctx, r.Agent, agent); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	placed := replacement(job, agent)
	if placed == nil {
		return ctrl.Result{}, nil
	}
	// The old Job's pod may be stopping this agent. With no Job left, the uninstall would wait for OCM's next resync.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), replaceTimeout)
	defer cancel()
	ctrl.LoggerFrom(ctx).Info("Giving the uninstall Job the agent's image and node placement")
	err := r.Client.Delete(ctx, job, client.Preconditions{UID: &job.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{}, client.IgnoreAlreadyExists(r.Client.Create(ctx, placed))
}

// replacement returns nil for a Job that needs none.
func replacement(job *batchv1.Job, agent *appsv1.Deployment) *batchv1.Job {
	generation := fmt.Sprint(agent.Generation)
	runs := ptr.Deref(job.Status.Ready, 0)+job.Status.Succeeded > 0
	if runs || job.DeletionTimestamp != nil || job.Annotations[placedAnnotation] == generation {
		return nil
	}
	old := job.DeepCopy()
	placed := &batchv1.Job{Spec: old.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: old.Namespace, Name: old.Name, Labels: old.Labels, Annotations: old.Annotations, OwnerReferences: old.OwnerReferences,
	}}
	pod, model := &placed.Spec.Template.Spec, agent.Spec.Template.Spec
	pod.NodeSelector = model.NodeSelector
	pod.Tolerations = model.Tolerations
	for i := range pod.Containers {
		for _, container := range model.Containers {
			if container.Name == pod.Containers[i].Name {
				pod.Containers[i].Image = container.Image
			}
		}
	}
	if equality.Semantic.DeepEqual(placed.Spec, job.Spec) {
		return nil
	}
	// The API server derives these from each Job's UID, and refuses another's.
	placed.Spec.Selector = nil
	for _, label := range []string{batchv1.ControllerUidLabel, "controller-uid"} {
		delete(placed.Labels, label)
		delete(placed.Spec.Template.Labels, label)
	}
	metav1.SetMetaDataAnnotation(&placed.ObjectMeta, placedAnnotation, generation)
	return placed
}
