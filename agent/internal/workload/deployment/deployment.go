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
// the sizes add up to (3), where scaling works without the agent. While the stable ReplicaSet is full, it
// owns the others, which puts them out of the native controller's sight (2).
package deployment

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// workloadAnnotation names the Deployment on a ReplicaSet that is hidden from it.
const workloadAnnotation = "fleetwave.io/deployment"

var (
	deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment")
	replicaSetKind = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")
	releaseKind    = v1alpha1.GroupVersion.WithKind("BatchRelease")
)

// Kind implements workload.Kind for Deployments.
type Kind struct {
	*manifest.Reader[*appsv1.Deployment]
}

// New returns the Kind.
func New(clients manifest.Clients) Kind { return Kind{manifest.NewReader(fields{}, clients)} }

// Watches implements workload.Kind. A pod's readiness shows in its ReplicaSet's status.
func (k Kind) Watches() []workload.Watch {
	return append(k.Reader.Watches(), workload.Watch{
		Object: workload.MetadataOf(replicaSetKind),
		Workload: func(rs client.Object) string {
			if owner := metav1.GetControllerOf(rs); owner != nil && owner.Kind == deploymentKind.Kind {
				return owner.Name
			}
			return rs.GetAnnotations()[workloadAnnotation]
		},
	})
}

// control is one observation of a Deployment.
type control struct {
	*manifest.View[*appsv1.Deployment]
	sets []*replicaSet
}

// Observe implements workload.Kind.
func (k Kind) Observe(ctx context.Context, release *v1alpha1.BatchRelease) (workload.Control, error) {
	view, err := k.View(ctx, release)
	if err != nil {
		return nil, err
	}
	c := &control{View: view}
	if c.Known.Missing {
		return c, c.observeLeftovers(ctx)
	}
	if err := c.observeReplicaSets(ctx); err != nil {
		return nil, err
	}
	c.Known.Secured = c.Claimed() && c.Object.Spec.Paused && manifest.SameTemplate(c.Object.Spec.Template, c.heldTemplate())
	c.Known.RevisionLabel = appsv1.DefaultDeploymentUniqueLabelKey
	c.Known.Settled = c.Observed() && c.setsObserved()
	c.Known.Recreation.ToStable.Last = true
	c.Known.Recreation.Obstacle = c.obstacle()
	return c, c.FindStranded(ctx)
}
