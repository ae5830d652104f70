// Package manifest is what all kinds of workload have in common: it reads a release's desired and stable manifests as
// the API server would store them, compares them with the live object, and writes them to it.
package manifest

import (
	"context"
	"fmt"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Type knows the fields of one kind, whose Go type is P.
type Type[P client.Object] interface {
	GroupVersionKind() schema.GroupVersionKind
	New() P
	Fields(P) Fields
	// SetSpec copies the whole spec, and SetStrategy the part that a hold overwrites.
	SetSpec(to, from P)
	SetStrategy(to, from P)
	// Check refuses a valid manifest that cannot be released. Its error starts with the field.
	Check(P) error
	// Limits reads a manifest's own strategy, for a size of at least 1.
	Limits(manifest P, size int32) Limits
}

// Fields points into an object.
type Fields struct {
	Template *corev1.PodTemplateSpec
	Selector *metav1.LabelSelector
	// Replicas points to nothing of the object's, for a kind that has none.
	Replicas **int32
	// Size is the number of pods that a live object asks for.
	Size               int32
	MinReadySeconds    int32
	ObservedGeneration int64
}

// Clients are what a kind talks to the cluster through.
type Clients struct {
	// Cached writes, and reads what may be a little old.
	Cached client.Client
	// Live bypasses the cache: a move made on old counts could break the floor, and caching every pod of a cluster would
	// cost far more than listing a few while they are released.
	Live client.Reader
}

// Reader observes the workloads of one kind.
type Reader[P client.Object] struct {
	Type[P]
	Clients
	// dryRuns remembers what the API server made of a manifest.
	dryRuns *lru.Cache
	// events has those of an object, by its UID.
	events *cache.LRUExpireCache
}

// NewReader returns a Reader for a kind.
func NewReader[P client.Object](t Type[P], clients Clients) *Reader[P] {
	return &Reader[P]{Type: t, Clients: clients, dryRuns: lru.New(512), events: cache.NewLRUExpireCache(32)}
}

// Watches returns those on the workload and its autoscaler.
func (r *Reader[P]) Watches() []workload.Watch {
	return []workload.Watch{
		{Object: workload.MetadataOf(r.GroupVersionKind()), Workload: client.Object.GetName},
		{Object: &autoscalingv2.HorizontalPodAutoscaler{}, Workload: func(hpa client.Object) string {
			return r.scaleTarget(hpa.(*autoscalingv2.HorizontalPodAutoscaler))
		}},
	}
}

func (r *Reader[P]) scaleTarget(hpa *autoscalingv2.HorizontalPodAutoscaler) string {
	if hpa.Spec.ScaleTargetRef.Kind != r.GroupVersionKind().Kind {
		return ""
	}
	return hpa.Spec.ScaleTargetRef.Name
}

// SizeOf implements workload.Kind.
func (r *Reader[P]) SizeOf(ctx context.Context, name client.ObjectKey) (int32, error) {
	object := r.New()
	if err := r.Live.Get(ctx, name, object); err != nil {
		return 0, client.IgnoreNotFound(err)
	}
	return r.Fields(object).Size, nil
}

// View is one observation of a workload and its manifests. A kind completes Known with what the pods show.
type View[P client.Object] struct {
	*Reader[P]
	Release *v1alpha1.BatchRelease
	Known   workload.Facts
	// Object is the live workload. Desired is unset if Known.Invalid is set.
	Object, Desired, Stable P
	// marks are those of the live workload. Desired and Stable have been given the other two, which are not stored with them.
	marks, onDesired, onStable marks

	Shapes Shapes
	// shapeRefusal is the API server's, if it has refused a manifest for its immutable fields.
	shapeRefusal error
	recreation   recreation[P]
}

// View reads a release's workload.
func (r *Reader[P]) View(ctx context.Context, release *v1alpha1.BatchRelease) (*View[P], error) {
	v := &View[P]{Reader: r, Release: release, Object: r.New()}
	err := r.Live.Get(ctx, client.ObjectKey{Namespace: release.Namespace, Name: release.Spec.WorkloadRef.Name}, v.Object)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	exists := err == nil
	if err := v.observeRecreation(ctx, exists); err != nil || v.Known.Missing {
		return v, err
	}
	if !exists || v.Object.GetDeletionTimestamp() != nil {
		return v, v.observeMissing(ctx)
	}

	f := &v.Known
	f.UID = v.Object.GetUID()
	f.Size = r.Fields(v.Object).Size
	f.Reconciling = !v.Observed()
	_, f.Held = v.Object.GetLabels()[v1alpha1.HeldByLabel]
	f.Selector, err = metav1.LabelSelectorAsSelector(r.Fields(v.Object).Selector)
	if err != nil {
		return nil, err
	}
	// The autoscaler of a workload that is being replaced moves to this one only once it is ready.
	f.Autoscaled = workload.Replacement(release).KeepSize
	var autoscalers autoscalingv2.HorizontalPodAutoscalerList
	if err := r.Cached.List(ctx, &autoscalers, client.InNamespace(release.Namespace)); err != nil {
		return nil, fmt.Errorf("listing autoscalers: %w", err)
	}
	for i := range autoscalers.Items {
		f.Autoscaled = f.Autoscaled || r.scaleTarget(&autoscalers.Items[i]) == v.Object.GetName()
	}
	v.marks = marksOn(v.Template(v.Object), v.Object.GetManagedFields())
	return v, v.compare(ctx)
}

// Facts implements workload.Control.
func (v *View[P]) Facts() workload.Facts { return v.Known }

// Observed reports whether the workload's own controller has finished a pass over its present spec.
func (v *View[P]) Observed() bool {
	return v.Fields(v.Object).ObservedGeneration >= v.Object.GetGeneration()
}

// Claimed reports whether the workload is marked as held by this release.
func (v *View[P]) Claimed() bool { return v.Object.GetLabels()[v1alpha1.HeldByLabel] == v.Release.Name }

// Template returns the pod template of the object or of a manifest.
func (v *View[P]) Template(of P) corev1.PodTemplateSpec { return *v.Fields(of).Template }

// List fills in the objects that the workload's selector matches.
func (v *View[P]) List(ctx context.Context, list client.ObjectList) error {
	return v.Live.List(ctx, list, &client.ListOptions{Namespace: v.Release.Namespace, LabelSelector: v.Known.Selector})
}

func clone[P client.Object](object P) P { return object.DeepCopyObject().(P) }
