package manifest

import (
	"context"
	"encoding/json"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// compare reads both manifests, and notes how they stand to the workload and to each other.
func (v *View[P]) compare(ctx context.Context) (err error) {
	f := &v.Known
	if err := v.readDesired(ctx); err != nil {
		return err
	}
	if err := v.readStable(ctx); err != nil {
		return err
	}
	if err := v.compareShapes(); err != nil {
		return err
	}
	f.Stable, err = v.describe(v.Stable, v.onStable, v.WriteStable)
	if err != nil || f.Invalid != "" {
		return err
	}

	if v.Release.Spec.RolloutPlan.RolloutStrategy == v1alpha1.IncreaseFirst && !v.limitsOf(v.Desired).CanSurge {
		f.Invalid = "spec.rolloutPlan.rolloutStrategy: this workload cannot surge; use DecreaseFirst"
		return nil
	}
	changesPods := !SameTemplate(v.Template(v.Desired), v.Template(v.Stable)) || !v.Shapes.SamePods()
	if changesPods && !f.Held {
		if unsettled, err := v.unsettled(ctx, v.Desired); unsettled || err != nil {
			f.Invalid = "spec.workload.spec.template: an admission webhook changes it again at every write, so its pods could never be told apart"
			return err
		}
	}
	f.ChangesPods = changesPods
	f.Desired, err = v.describe(v.Desired, v.onDesired, v.WriteDesired)
	f.Desired.DroppedLabels = dropped(v.stored().DroppedLabels, v.Stable.GetLabels(), v.Desired.GetLabels())
	f.Desired.DroppedAnnotations = dropped(v.stored().DroppedAnnotations, v.Stable.GetAnnotations(), v.Desired.GetAnnotations())
	return err
}

func (v *View[P]) stored() v1alpha1.StableWorkload {
	return ptr.Deref(v.Release.Status.Stable, v1alpha1.StableWorkload{})
}

// readDesired sets Known.Invalid for a manifest that is at fault.
func (v *View[P]) readDesired(ctx context.Context) (err error) {
	v.Desired, err = v.decodeDesired()
	if err != nil {
		v.Known.Invalid = err.Error()
		return nil //nolint:nilerr // The manifest is at fault, not the read, and the status says so.
	}
	v.onDesired = v.marks.putOn(v.Fields(v.Desired).Template, v.Template(v.Object))
	v.Desired, err = v.asStored(ctx, v.Desired)
	if refused(err) {
		v.Known.Invalid = "spec.workload: " + err.Error()
		return nil
	}
	return err
}

func (v *View[P]) readStable(ctx context.Context) (err error) {
	if v.Release.Status.Stable == nil {
		v.Stable = v.adopted()
		v.onStable = v.marks
		return nil
	}
	v.Stable, err = v.decodeStable()
	if err != nil {
		return err
	}
	v.onStable = v.marks.putOn(v.Fields(v.Stable).Template, v.Template(v.Object))
	// A newer API server may have more defaults. One that now refuses the manifest must not stop a revert.
	v.Stable, err = v.asStored(ctx, v.Stable)
	if refused(err) {
		return nil
	}
	return err
}

// adopted returns what the workload runs, as a manifest. It claims no labels or annotations, and replicas only if the
// desired manifest does.
func (v *View[P]) adopted() P {
	running, valid := v.bare(v.Object), v.Known.Invalid == ""
	if !valid || *v.Fields(v.Desired).Replicas == nil {
		*v.Fields(running).Replicas = nil
	}
	if valid && (v.Known.Held || v.Check(running) != nil) {
		// A release that was removed by force left its own strategy behind, or the workload was paused by hand.
		v.SetStrategy(running, clone(v.Desired))
	}
	return running
}

func (v *View[P]) describe(manifest P, added marks, write func(P)) (workload.Manifest, error) {
	own := clone(manifest)
	added.takeOff(v.Fields(own).Template)
	raw, err := json.Marshal(own)
	if err != nil {
		return workload.Manifest{}, err
	}
	written, final := clone(v.Object), clone(v.Object)
	write(written)
	v.writeSpec(final, manifest)
	template, err := Digest(v.Template(own))
	described := workload.Manifest{
		Raw: runtime.RawExtension{Raw: raw}, Applied: equality.Semantic.DeepEqual(written, v.Object), Template: template[:10],
		Size: v.Fields(final).Size, Pace: v.limitsOf(manifest).pace(v.Release.Spec.RolloutPlan.RolloutStrategy),
	}
	if err == nil && !described.Applied && !v.Known.Held {
		described.Differences, err = differences(v.Object, written)
	}
	return described, err
}

// Merged returns a copy of live with wanted added, and the dropped keys removed.
func Merged(live, wanted map[string]string, dropped ...string) map[string]string {
	result := map[string]string{}
	maps.Copy(result, live)
	maps.Copy(result, wanted)
	for _, key := range dropped {
		delete(result, key)
	}
	return result
}

func dropped(earlier []string, before, after map[string]string) []string {
	return sets.List(sets.KeySet(before).Insert(earlier...).Difference(sets.KeySet(after)))
}

// SameTemplate compares as the Deployment controller does, leaving out the hash label.
func SameTemplate(a, b corev1.PodTemplateSpec) bool {
	a.Labels = Merged(a.Labels, nil, appsv1.DefaultDeploymentUniqueLabelKey)
	b.Labels = Merged(b.Labels, nil, appsv1.DefaultDeploymentUniqueLabelKey)
	return equality.Semantic.DeepEqual(a, b)
}
