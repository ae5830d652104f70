// Package workload is the control interface between a release and the kinds of workload that it can move. A kind
// reports facts and carries out moves; package release decides.
package workload

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Kind is one kind of workload.
type Kind interface {
	GroupVersionKind() schema.GroupVersionKind
	// Observe reads the release's workload and its pods from the API server.
	Observe(ctx context.Context, release *v1alpha1.BatchRelease) (Control, error)
	// SizeOf returns the number of pods that a workload asks for, or 0 if it does not exist.
	SizeOf(ctx context.Context, name client.ObjectKey) (int32, error)
	// Watches lists the types whose changes matter to a release.
	Watches() []Watch
}

// Watch is a type of object that can change the facts about a workload.
type Watch struct {
	Object client.Object
	// Workload returns the name of the workload that an object concerns, or "" if there is none.
	Workload func(client.Object) string
}

// MetadataOf returns the object for a watch that keeps only metadata.
func MetadataOf(kind schema.GroupVersionKind) client.Object {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

// Replacement returns what a release's workload takes over from, or the zero value.
func Replacement(release *v1alpha1.BatchRelease) v1alpha1.Replacement {
	if fleet := release.Spec.Fleet; fleet != nil && fleet.Replaces != nil {
		return *fleet.Replaces
	}
	return v1alpha1.Replacement{}
}

// Control acts on a workload as it was observed. No method waits: each makes the writes that are safe now, and is
// called again, on a new observation, until the facts show that it is done. A write fails with a conflict if the
// workload's spec has changed since the observation.
type Control interface {
	Facts() Facts
	// Create makes a missing workload, from the stable manifest if there is one.
	Create(ctx context.Context) error
	// Discard deletes what the release itself owns of a missing workload.
	Discard(ctx context.Context) error
	// Hold stops the workload's own controller from rolling pods, leaves it on the stable template, and sets its size.
	Hold(ctx context.Context, size int32) error
	// Move brings a held workload to the given numbers of pods.
	Move(ctx context.Context, move Move) error
	// Scale sets the size of a workload that is not held.
	Scale(ctx context.Context, size int32) error
	// Apply writes the desired spec and ends any hold, so that the workload's own controller rolls every pod.
	Apply(ctx context.Context) error
	// HandBack writes the stable manifest and ends any hold. A held workload must have only stable pods, and none is
	// restarted. With oneStep, no stable pod starts while a pod of another revision exists.
	HandBack(ctx context.Context, oneStep bool) error
	// Recreate takes the next step of status.recreation.
	Recreate(ctx context.Context) error
}

// ProdInterval is how often a Prodder has a refused pod tried again.
const ProdInterval = 3 * time.Second

// Prodder is a Control that can have a refused pod tried again. Kubernetes backs off for up to 1,000 s, and does not notice that a quota
// has room. In a release with no room to surge every pod is refused at first, so the last could wait beyond the progress deadline.
type Prodder interface {
	// Prod writes at most once in each ProdInterval, and reports whether a pod is still refused.
	Prod(ctx context.Context, now time.Time) (refused bool, err error)
}

// Facts is what a release needs to know about its workload.
type Facts struct {
	// Missing is true if the workload does not exist or is being deleted. Only Invalid and Leftovers are then set.
	Missing bool
	// Leftovers is true if Discard has something to delete.
	Leftovers bool
	// Invalid says why the desired manifest cannot be applied. Desired is then unset.
	Invalid string

	UID types.UID
	// Selector matches its pods.
	Selector labels.Selector
	// Size is the number of pods that the workload asks for now.
	Size int32
	// Autoscaled is true if an autoscaler owns that number.
	Autoscaled bool
	// Held is true if the workload is marked as held, and Secured if Hold has nothing left to do about that.
	Held, Secured bool
	// Reconciling is true until the workload's own controller has seen its spec.
	Reconciling bool
	// Settled is true if every write has taken effect, and no move is half done.
	Settled bool

	// Desired is spec.workload. Stable is status.stable, or what the workload runs if that is unset.
	Desired, Stable Manifest
	// ChangesPods is true if their pod templates differ. Otherwise there are no updated pods.
	ChangesPods bool
	// Pods counts the pods of the stable template, of the desired one, and of all others.
	Pods struct{ Stable, Updated, Superseded Pods }
	// Members are the live pods, in the order in which the workload replaces them.
	Members []Pod
	// Evicted are the pods that a kubelet has evicted, and that still exist.
	Evicted []Pod
	// RevisionLabel is the one by which their controller tells revisions apart.
	RevisionLabel string
	// SkippedNodes have a pod that is in none of these, since a new one could not start there.
	SkippedNodes []string
	// Stranded names a Service that the stable pods serve and the desired ones would not, and says why.
	Stranded string
	// Recreation is about changes to immutable fields.
	Recreation Recreation
}

// Manifest is a manifest as the API server would store it.
type Manifest struct {
	Raw runtime.RawExtension
	// Applied is true if the workload matches it. For the desired manifest only the spec is compared, since labels and
	// annotations are written once it is stable.
	Applied bool
	// Differences are the fields that writing it would change, in a workload that is not held.
	Differences []string
	// Template identifies its pod template.
	Template string
	// Size is its number of pods, or the workload's present size where it leaves that to others.
	Size int32
	Pace Pace
	// DroppedLabels and DroppedAnnotations are the keys that earlier manifests set and this one does not.
	DroppedLabels, DroppedAnnotations []string
}

// Pace is how fast a workload lets its pods be replaced.
type Pace struct {
	Strategy v1alpha1.RolloutStrategy
	// Step is how many pods it may run above its size under IncreaseFirst, or below it under DecreaseFirst.
	Step int32
	// Swaps is true if the workload's controller removes an old pod for each new one by itself.
	Swaps bool
	// Tolerated is the workload's own maxUnavailable.
	Tolerated int32
	// Yields is true if IncreaseFirst may take down that many where there is no room to surge: the plan does not insist on it.
	Yields bool
}

// Pods counts the pods of one revision. Size >= Live >= Ready >= Available.
type Pods struct {
	// Size is how many have been asked for, and Live how many of those exist and are not being deleted.
	Size, Live int32
	// Ready ones serve. Available ones have been Ready for the workload's minReadySeconds.
	Ready, Available int32
	// Cause says why some are not available, if that is known.
	Cause string
	// Refused is true if the API server does not let their controller create one. NoRoom is true if one may be waiting
	// for the quota or the node that another pod takes up.
	Refused, NoRoom bool
}

// Sizes is a number of pods for each revision.
type Sizes struct{ Stable, Updated, Superseded int32 }

// Of returns the number for a role.
func (s *Sizes) Of(role Role) *int32 {
	return map[Role]*int32{Stable: &s.Stable, Updated: &s.Updated, Superseded: &s.Superseded}[role]
}

// Sum returns the number of all pods.
func (s *Sizes) Sum() int32 { return s.Stable + s.Updated + s.Superseded }

// Move is one step of a held workload.
type Move struct {
	To Sizes
	// Back is true on the way to the stable revision.
	Back bool
	// Floor and Ceiling are the bounds within which To lies. A controller that moves pods itself is held to them.
	Floor, Ceiling int32
	// Listed are the pods to replace, if a batch names them.
	Listed []Pod
}

// PodsOf returns the counts for a role.
func (f *Facts) PodsOf(role Role) *Pods {
	switch role {
	case Stable:
		return &f.Pods.Stable
	case Updated:
		return &f.Pods.Updated
	default:
		return &f.Pods.Superseded
	}
}

// Sizes returns how many pods of each revision are asked for now.
func (f Facts) Sizes() Sizes {
	return Sizes{Stable: f.Pods.Stable.Size, Updated: f.Pods.Updated.Size, Superseded: f.Pods.Superseded.Size}
}
