// Package replace moves the pods of the kinds that own them directly, and keep their templates in ControllerRevisions.
//
// Such a workload has one template at a time, and its controller makes each missing pod from that. So a move steers
// the workload toward one revision, the goal, and then has pods of the others replaced. Where the kind can bound the
// goal with a partition, the workload stays steered that way, and a pod that is lost comes back as it was. Where it
// cannot, the workload rests on the stable template between moves, so that a lost pod never exceeds the batch.
package replace

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Driver is what differs between the kinds.
type Driver[P client.Object] interface {
	manifest.Type[P]
	// Survey orders the workload's live pods for replacement. It leaves out any that are not the release's to move, and
	// may then correct view.Known.
	Survey(ctx context.Context, view *manifest.View[P], pods []workload.Pod) (Roster, error)
	// Steer writes a hold's update strategy to an object, based on the one in a manifest.
	Steer(object, manifest P, s Steering) Way
	// Coming returns how many more pods of its template a held workload's partition asks for, given the live ones that
	// have it. It is false if there is no partition.
	Coming(object P, onTemplate []workload.Pod) (int32, bool)
}

// Roster is a workload's pods.
type Roster struct {
	Pods []workload.Pod
	// Serial is true if the controller starts no pod while a lower one is not Ready, and Blocked if that is so now.
	Serial, Blocked bool
	// ByHand is true under OnDelete.
	ByHand bool
	// OutOfReach is how many of the first pods the controller would not make again, until a later one has been replaced.
	OutOfReach int
	// CurrentRevision names the ControllerRevision from which a pod behind the partition is made.
	CurrentRevision string
	// Refusal is why the controller cannot create a pod, for a kind that has a condition for that.
	Refusal string
}

// Steering is where a held workload is to go.
type Steering struct {
	Goal workload.Role
	// Turned is true if the workload's template is not the goal's yet.
	Turned bool
	// Total is how many pods of Size may have the goal.
	Total, Size int32
	// Floor and Ceiling bound the ready pods, and all pods.
	Floor, Ceiling int32
	// Pods are the live ones, and Victims those of them to replace now.
	Pods, Victims []workload.Pod
	// First are pods that must be replaced before any other.
	First []workload.Pod
	// Current is the role of Roster.CurrentRevision.
	Current workload.Role
	// Recreated is true if the workload has been. Its controller may then be unable to tell the revisions apart, or to make both.
	Recreated bool
}

// Way is what a driver has made of a steering.
type Way struct {
	// Bounded is true if the controller gives the goal to no more pods than Total.
	Bounded bool
	// Delete lists the victims that the controller does not replace by itself.
	Delete []workload.Pod
	// Surges is true if the controller replaces pods by adding some and then scaling down.
	Surges bool
}

// Kind implements workload.Kind.
type Kind[P client.Object] struct {
	*manifest.Reader[P]
	driver Driver[P]
}

// New returns the Kind for a driver. A pod's readiness shows in its workload's status, so it watches no more.
func New[P client.Object](driver Driver[P], clients manifest.Clients) Kind[P] {
	return Kind[P]{Reader: manifest.NewReader(driver, clients), driver: driver}
}

// control is one observation of a workload.
type control[P client.Object] struct {
	*manifest.View[P]
	driver Driver[P]
	roster Roster
	// template and current are the roles of the live template, and of the roster's revision.
	template, current workload.Role
	// due is how many missing pods the controller is about to make, and returning how many will come back stable.
	due, returning int32
}

// Observe implements workload.Kind.
func (k Kind[P]) Observe(ctx context.Context, release *v1alpha1.BatchRelease) (workload.Control, error) {
	view, err := k.View(ctx, release)
	if err != nil {
		return nil, err
	}
	c := &control[P]{View: view, driver: k.driver}
	if c.Known.Missing {
		return c, nil
	}
	if err := c.observePods(ctx); err != nil {
		return nil, err
	}
	return c, c.FindStranded(ctx)
}

// Discard has nothing to do, since the release owns no part of the workload.
func (c *control[P]) Discard(context.Context) error { return nil }

func (c *control[P]) Apply(ctx context.Context) error { return c.Edit(ctx, c.WriteDesired) }

func (c *control[P]) HandBack(ctx context.Context, _ bool) error {
	if c.Known.Held && c.Known.Reconciling {
		return nil
	}
	return c.Edit(ctx, c.WriteStable)
}
