// Package deployment moves a plain Deployment's pods in batches.
//
// The Deployment is held paused on its stable template while this package sizes its ReplicaSets. That relies on what
// the native controller does with a paused Deployment:
//
//  1. It forces a lone active ReplicaSet to spec.replicas; with none active, the one that matches the template.
//  2. When the ReplicaSet that matches the template is full and available, and its desired-replicas annotation equals
//     spec.replicas, it empties all others.
//  3. Under RollingUpdate it forces the sum of several active ReplicaSets to replicas + maxSurge, in proportion.
//  4. Under Recreate it scales none of several active ReplicaSets.
//  5. It finds the current ReplicaSet by comparing templates, whatever its hash label.
//
// So sizes are written under Recreate (4), and the Deployment rests under RollingUpdate with maxSurge set to whatever
// the sizes add up to (3), where scaling works without the agent. While the stable ReplicaSet is full, the
// BatchRelease owns the others, out of the native controller's sight (2).
package deployment

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// workloadAnnotation names the Deployment on a ReplicaSet that a BatchRelease owns.
const workloadAnnotation = "fleetwave.io/deployment"

var (
	deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment")
	releaseKind    = v1alpha1.GroupVersion.WithKind("BatchRelease")
)

// Kind implements workload.Kind for Deployments.
type Kind struct {
	client client.Client
	// live bypasses the cache: a move made on old counts could break the floor, and caching every pod of a cluster would
	// cost far more than listing a few while they are released.
	live client.Reader
	// dryRuns remembers what the API server made of a manifest.
	dryRuns *lru.Cache
}

// New returns a Kind that writes and reads autoscalers through c, and reads all else through live.
func New(c client.Client, live client.Reader) *Kind {
	return &Kind{client: c, live: live, dryRuns: lru.New(512)}
}

// Watches implements workload.Kind. A pod's changes show in its ReplicaSet's status.
func (k *Kind) Watches() []workload.Watch {
	metadataOf := func(kind string) client.Object {
		return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: kind}}
	}
	return []workload.Watch{
		{Object: metadataOf(deploymentKind.Kind), Workload: client.Object.GetName},
		{Object: metadataOf("ReplicaSet"), Workload: func(rs client.Object) string {
			if owner := metav1.GetControllerOf(rs); owner != nil && owner.Kind == deploymentKind.Kind {
				return owner.Name
			}
			return rs.GetAnnotations()[workloadAnnotation]
		}},
		{Object: &autoscalingv2.HorizontalPodAutoscaler{}, Workload: func(hpa client.Object) string {
			return scaleTarget(hpa.(*autoscalingv2.HorizontalPodAutoscaler))
		}},
	}
}

func scaleTarget(hpa *autoscalingv2.HorizontalPodAutoscaler) string {
	if hpa.Spec.ScaleTargetRef.Kind != deploymentKind.Kind {
		return ""
	}
	return hpa.Spec.ScaleTargetRef.Name
}

// control is one observation of a Deployment.
type control struct {
	*Kind
	release *v1alpha1.BatchRelease
	facts   workload.Facts

	deployment *appsv1.Deployment
	autoscaled bool
	// desired is nil if it is invalid.
	desired, stable *appsv1.Deployment
	sets            []*replicaSet
}

// Observe implements workload.Kind.
func (k *Kind) Observe(ctx context.Context, release *v1alpha1.BatchRelease) (workload.Control, error) {
	c := &control{Kind: k, release: release, deployment: &appsv1.Deployment{}}
	err := k.live.Get(ctx, client.ObjectKey{Namespace: release.Namespace, Name: release.Spec.WorkloadRef.Name}, c.deployment)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading the Deployment: %w", err)
	}
	if err != nil || c.deployment.DeletionTimestamp != nil {
		return c, c.observeMissing(ctx)
	}

	var autoscalers autoscalingv2.HorizontalPodAutoscalerList
	if err := k.client.List(ctx, &autoscalers, client.InNamespace(release.Namespace)); err != nil {
		return nil, fmt.Errorf("listing autoscalers: %w", err)
	}
	for i := range autoscalers.Items {
		c.autoscaled = c.autoscaled || scaleTarget(&autoscalers.Items[i]) == c.deployment.Name
	}
	if err := c.observeManifests(ctx); err != nil {
		return nil, err
	}
	if err := c.observeReplicaSets(ctx); err != nil {
		return nil, err
	}

	f := &c.facts
	f.UID, f.Size = c.deployment.UID, *c.deployment.Spec.Replicas
	f.Secured = c.deployment.Labels[v1alpha1.HeldByLabel] == release.Name && c.deployment.Spec.Paused &&
		sameTemplate(c.deployment.Spec.Template, c.stable.Spec.Template)
	f.Settled = c.observed() && c.setsObserved()
	return c, nil
}

func (c *control) Facts() workload.Facts { return c.facts }

// observed reports whether the native controller has finished a pass over the Deployment's present spec.
func (c *control) observed() bool {
	return c.deployment.Status.ObservedGeneration >= c.deployment.Generation
}
