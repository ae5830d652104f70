package manifest

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"gomodules.xyz/jsonpatch/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// restartAnnotation is how `kubectl rollout restart` works. It is no drift: undoing it would restart every pod again.
const restartAnnotation = "kubectl.kubernetes.io/restartedAt"

// refused tells the API server's verdict on a manifest from trouble in reaching it.
func refused(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err)
}

// Digest identifies a value by its JSON.
func Digest[T any](value T) (string, error) {
	raw, err := json.Marshal(value)
	return fmt.Sprintf("%x", sha256.Sum256(raw)), err
}

// asStored returns a manifest in the form in which it can be compared with the workload and its pods. If the API server
// refuses it, it comes back as it was, with the error.
func (v *View[P]) asStored(ctx context.Context, manifest P) (P, error) {
	manifest = v.withRestart(manifest)
	admitted, err := v.admit(ctx, manifest)
	if err != nil {
		return manifest, err
	}
	live := v.Template(v.Object)
	if v.Known.Held || SameTemplate(v.Template(admitted), live) {
		return admitted, nil
	}
	// A webhook that is newer than the workload changes both alike. Writing only for that would restart every pod.
	rewritten, err := v.admit(ctx, v.bare(v.Object))
	if err == nil && SameTemplate(v.Template(admitted), v.Template(rewritten)) {
		*v.Fields(admitted).Template = *live.DeepCopy()
	}
	if refused(err) {
		err = nil
	}
	return admitted, err
}

// unsettled reports whether admission changes the pod template at every write, so that it would never match its pods.
func (v *View[P]) unsettled(ctx context.Context, admitted P) (bool, error) {
	again, err := v.admit(ctx, admitted)
	if refused(err) {
		return false, nil
	}
	return err == nil && !SameTemplate(v.Template(again), v.Template(admitted)), err
}

func (v *View[P]) withRestart(manifest P) P {
	manifest = clone(manifest)
	template := &v.Fields(manifest).Template.ObjectMeta
	restarted := v.Template(v.Object).Annotations[restartAnnotation]
	// A later stamp in the manifest asks for a restart, and is released like any change.
	if timeOf(restarted).After(timeOf(template.Annotations[restartAnnotation])) {
		metav1.SetMetaDataAnnotation(template, restartAnnotation, restarted)
	}
	return manifest
}

// timeOf returns the zero time for what is no stamp.
func timeOf(stamp string) time.Time {
	t, _ := time.Parse(time.RFC3339, stamp)
	return t
}

type dryRunKey struct {
	uid        types.UID
	generation int64
	manifest   string
	// anew is true for the dry run of a create.
	anew bool
}

// admit returns a manifest with the spec that a dry run gives it: the API server's defaults, and any webhook's changes.
func (v *View[P]) admit(ctx context.Context, manifest P) (P, error) {
	digest, err := Digest(manifest)
	if err != nil {
		return manifest, err
	}
	key := dryRunKey{uid: v.Object.GetUID(), manifest: digest}
	if !v.Known.Held {
		// A change may be a webhook's new default, which is no drift.
		key.generation = v.Object.GetGeneration()
	}
	if known, ok := v.dryRuns.Get(key); ok {
		return clone(known.(P)), nil
	}

	patch, err := v.overwrite(manifest)
	if err != nil {
		return manifest, err
	}
	trial := v.bare(v.New())
	if err := v.Cached.Patch(ctx, trial, client.RawPatch(types.JSONPatchType, patch), client.DryRunAll); err != nil {
		return v.admitAnew(ctx, manifest, key, err)
	}
	return v.remember(key, manifest, trial), nil
}

// remember returns a manifest with the spec of its dry run.
func (v *View[P]) remember(key dryRunKey, manifest, trial P) P {
	admitted := clone(manifest)
	v.SetSpec(admitted, trial)
	*v.Fields(admitted).Replicas = *v.Fields(manifest).Replicas
	v.dryRuns.Add(key, clone(admitted))
	return admitted
}

// overwrite returns a patch that writes a manifest whatever the workload holds by then. An update would conflict with
// each status that its controller writes.
func (v *View[P]) overwrite(manifest P) ([]byte, error) {
	object := clone(v.Object)
	v.writeSpec(object, manifest)
	raw, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	var parts struct {
		Spec json.RawMessage `json:"spec"`
	}
	if err := json.Unmarshal(raw, &parts); err != nil {
		return nil, err
	}
	return json.Marshal([]jsonpatch.Operation{
		{Operation: "add", Path: "/metadata/labels", Value: Merged(object.GetLabels(), manifest.GetLabels())},
		{Operation: "add", Path: "/metadata/annotations", Value: Merged(object.GetAnnotations(), manifest.GetAnnotations())},
		{Operation: "add", Path: "/spec", Value: parts.Spec},
	})
}
