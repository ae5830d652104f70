package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/shape"
)

// Shapes has the immutable fields of a workload and of its manifests.
type Shapes struct {
	// Matter is true while they may differ, or the pods may be of several. The rest is unset otherwise.
	Matter                bool
	Live, Desired, Stable shape.Shape
}

// SamePods reports whether one template gives the same pods in the stable and the desired shape.
func (s Shapes) SamePods() bool { return !s.Matter || s.Stable.SamePods(s.Desired) }

// MakesStablePods reports whether a workload of some shape can have pods of the stable manifest.
func (s Shapes) MakesStablePods(in shape.Shape) bool {
	return !s.Matter || in.SelectsPodsOf(s.Stable) && in.SamePods(s.Stable)
}

// Recreated reports whether the workload has been re-created, and not yet handed back.
func (v *View[P]) Recreated() bool {
	return v.Object.GetAnnotations()[v1alpha1.RecreatedFromAnnotation] != ""
}

func (v *View[P]) shapeOf(object P) (shape.Shape, error) {
	raw, err := json.Marshal(object)
	if err != nil {
		return shape.Shape{}, err
	}
	return shape.Of(v.GroupVersionKind().GroupKind(), raw)
}

// refusedFields returns the immutable fields for which the API server has refused a manifest, as an update.
func (v *View[P]) refusedFields(manifest P, refusal error) ([]string, error) {
	live, liveErr := v.shapeOf(v.Object)
	next, nextErr := v.shapeOf(manifest)
	fields := live.Changed(next)
	// Older API servers forbid this one too, and name no field.
	if len(fields) == 0 && live.HistoryLimit != next.HistoryLimit && apierrors.HasStatusCause(refusal, metav1.CauseTypeForbidden) {
		fields = []string{shape.HistoryLimitField}
	}
	return fields, errors.Join(liveErr, nextErr)
}

// admitAnew is admit for a manifest that was refused as an update. If its shape is the cause, it is tried as a new object.
func (v *View[P]) admitAnew(ctx context.Context, manifest P, key dryRunKey, refusal error) (P, error) {
	if !refused(refusal) {
		return manifest, refusal
	}
	fields, err := v.refusedFields(manifest, refusal)
	if err != nil {
		return manifest, err
	}
	if len(fields) == 0 {
		return manifest, refusal
	}
	v.shapeRefusal = refusal
	key.anew = true
	if known, ok := v.dryRuns.Get(key); ok {
		return clone(known.(P)), nil
	}
	trial := clone(manifest)
	trial.SetLabels(Merged(v.Object.GetLabels(), manifest.GetLabels()))
	trial.SetAnnotations(Merged(v.Object.GetAnnotations(), manifest.GetAnnotations()))
	if err := v.tryCreating(ctx, trial); err != nil {
		return manifest, err
	}
	return v.remember(key, manifest, trial), nil
}

// tryCreating leaves the result of a dry run in an object. It takes another name, since the workload has its own.
func (v *View[P]) tryCreating(ctx context.Context, object P) error {
	object.SetGenerateName(object.GetName() + "-")
	object.SetName("")
	return v.Cached.Create(ctx, object, client.DryRunAll)
}

// compareShapes follows the reading of both manifests.
func (v *View[P]) compareShapes() (err error) {
	f, status, s := &v.Known, &v.Release.Status, &v.Shapes
	f.Recreation.Pinned = slices.Contains(v.Object.GetFinalizers(), v1alpha1.RecreateFinalizer)
	s.Matter = v.shapeRefusal != nil || v.Recreated()
	if !s.Matter && status.DeletedShape == "" && (status.WorkloadUID == "" || status.WorkloadUID == f.UID) {
		return nil
	}
	var errs [6]error
	s.Live, errs[0] = v.shapeOf(v.Object)
	s.Stable, errs[1] = v.shapeOf(v.Stable)
	s.Desired = s.Stable
	if f.Invalid == "" {
		s.Desired, errs[2] = v.shapeOf(v.Desired)
		f.Recreation.ToDesired, errs[3] = v.reshaping(v.Desired, s.Desired)
	}
	f.Recreation.ToStable, errs[4] = v.reshaping(v.Stable, s.Stable)
	f.Recreation.Shape, errs[5] = Digest(s.Live)
	f.Recreation.Returns = len(s.Stable.Changed(s.Desired)) == 0 && s.Stable.HistoryLimit == s.Desired.HistoryLimit
	f.Recreation.Indistinct = !s.SamePods() && SameTemplate(v.Template(v.Stable), v.Template(v.Desired))
	if err := errors.Join(errs[:]...); err != nil {
		return fmt.Errorf("comparing immutable fields: %w", err)
	}
	if _, recreatable := v.Type.(Recreatable[P]); !recreatable {
		if f.Recreation.ToDesired.Needed() {
			const format = "spec.workload: %s cannot be changed, and a new %s would adopt neither the pods nor their volume claims; " +
				"give it a new name, under which it starts with empty claims"
			f.Invalid = fmt.Sprintf(format, strings.Join(f.Recreation.ToDesired.Fields, ", "), v.GroupVersionKind().Kind)
		}
		f.Recreation.ToStable = workload.Reshaping{}
	}
	return nil
}

// reshaping makes the successor from the live object, so that all but its shape waits for the success, as in any release.
func (v *View[P]) reshaping(manifest P, to shape.Shape) (r workload.Reshaping, err error) {
	if v.shapeRefusal == nil {
		return r, nil
	}
	r.Fields, err = v.refusedFields(manifest, v.shapeRefusal)
	kind, recreatable := v.Type.(Recreatable[P])
	if err != nil || !r.Needed() || !recreatable {
		return r, err
	}
	successor := v.bare(v.Object)
	successor.SetLabels(v.Object.GetLabels())
	successor.SetAnnotations(Merged(v.Object.GetAnnotations(), map[string]string{v1alpha1.RecreatedFromAnnotation: string(v.Known.UID)}))
	successor.SetOwnerReferences(v.Object.GetOwnerReferences())
	successor.SetManagedFields(v.Object.GetManagedFields())
	*v.Fields(successor).Template = v.Template(clone(manifest))
	if v.Shapes.MakesStablePods(to) {
		*v.Fields(successor).Template = v.Template(clone(v.Stable))
	}
	kind.Succeed(successor, clone(manifest))
	r.Successor, err = v.encodeSuccessor(successor)
	return r, err
}

// endRecreation takes a re-creation's marks off an object.
func endRecreation(object client.Object) {
	object.SetAnnotations(Merged(object.GetAnnotations(), nil, v1alpha1.RecreatedFromAnnotation))
	object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), func(name string) bool { return name == v1alpha1.RecreateFinalizer }))
}
