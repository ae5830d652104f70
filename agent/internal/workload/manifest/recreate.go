package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Recreatable is a Type whose controller adopts the orphans that its selector matches. Such a workload is re-created in these steps:
//
//  1. It is deleted without its dependents. A finalizer keeps its name taken, so that OCM cannot create it from the baseline.
//  2. Each dependent is marked, and relabelled to fit the successor's selector.
//  3. The finalizer is removed, and the successor created. If OCM comes between the two, its object goes the same way.
//  4. The successor's controller adopts the dependents, and their marks are removed.
type Recreatable[P client.Object] interface {
	// Succeed gives a copy of a workload the immutable fields of a manifest, and a strategy under which it replaces no pod.
	Succeed(successor, manifest P)
	// Retain makes a workload delete no volume claim, however it is deleted or scaled.
	Retain(P)
	// Dependents lists the kinds of object that it owns, in the order in which it is to adopt them.
	Dependents() []Dependents
}

// recreation is one observation of a re-creation from which there is no way back.
type recreation[P client.Object] struct {
	successor P
	// exists is true if some object has the workload's name.
	exists     bool
	dependents []dependent
}

// observeRecreation leaves the stage at NotRecreating, unless the release has deleted its workload.
func (v *View[P]) observeRecreation(ctx context.Context, exists bool) (err error) {
	record := v.Release.Status.Recreation
	leaving := exists && v.Object.GetDeletionTimestamp() != nil
	pinned := slices.Contains(v.Object.GetFinalizers(), v1alpha1.RecreateFinalizer)
	if record == nil || record.StartTime == nil && (!leaving || !pinned) {
		return nil
	}
	r, f := &v.recreation, &v.Known
	r.exists = exists
	r.successor, err = v.successorOf(record)
	if err != nil {
		return err
	}
	f.Missing = true
	f.UID = v.Object.GetUID()
	f.Recreation.Successor, err = v.encodeSuccessor(r.successor)
	if err != nil {
		return err
	}
	succeeded := !leaving && v.Object.GetAnnotations()[v1alpha1.RecreatedFromAnnotation] == string(record.WorkloadUID)
	r.dependents, err = v.listDependents(ctx, leaving)
	if err != nil {
		return err
	}
	switch {
	case succeeded && len(r.dependents) == 0 && v.Observed():
		f.Recreation.Stage = workload.Recreated
	case succeeded:
		f.Recreation.Stage = workload.Adopting
	case !exists && v.Release.DeletionTimestamp != nil && v.namespaceIsGoing(ctx):
		f.Recreation.Stage = workload.Moot
	// The release's finalizer goes last, so that no change to the object's owners can be missed.
	case exists && (!leaving || pinned && len(v.Object.GetFinalizers()) > 1),
		slices.ContainsFunc(r.dependents, func(d dependent) bool { return !d.isSetAside(v.Release) }):
		f.Recreation.Stage = workload.Vacating
	default:
		f.Recreation.Stage = workload.Vacated
	}
	return nil
}

// successorOf takes the owners from whichever object has the name, since that is OCM's last word on them.
func (v *View[P]) successorOf(record *v1alpha1.Recreation) (P, error) {
	stored := v.New()
	if err := json.Unmarshal(record.Successor.Raw, stored); err != nil {
		return stored, fmt.Errorf("reading status.recreation.successor: %w", err)
	}
	successor := v.bare(stored)
	successor.SetLabels(stored.GetLabels())
	successor.SetAnnotations(stored.GetAnnotations())
	successor.SetOwnerReferences(stored.GetOwnerReferences())
	successor.SetManagedFields(stored.GetManagedFields())
	if v.recreation.exists {
		successor.SetOwnerReferences(v.Object.GetOwnerReferences())
	}
	if v.Object.GetUID() == record.WorkloadUID {
		*v.Fields(successor).Replicas = *v.Fields(v.Object).Replicas
	}
	return successor, nil
}

// encodeSuccessor keeps the bytes of the status where they say the same, so that it is not written again.
func (v *View[P]) encodeSuccessor(successor P) (runtime.RawExtension, error) {
	raw, err := json.Marshal(successor)
	if record := v.Release.Status.Recreation; err == nil && record != nil && jsonpatch.Equal(raw, record.Successor.Raw) {
		return record.Successor, nil
	}
	return runtime.RawExtension{Raw: raw}, err
}

func (v *View[P]) namespaceIsGoing(ctx context.Context) bool {
	return apierrors.HasStatusCause(v.tryCreating(ctx, clone(v.recreation.successor)), corev1.NamespaceTerminatingCause)
}

// Recreate implements workload.Control.
func (v *View[P]) Recreate(ctx context.Context) error {
	switch stage := v.Known.Recreation.Stage; {
	case stage == workload.Adopting:
		// A reloader's marks are known by their manager. Without that they would be undone, and every pod restarted.
		err := v.restoreManagers(ctx)
		return errors.Join(err, v.offerDependents(ctx, err == nil))
	case stage == workload.Vacated:
		return v.createSuccessor(ctx)
	case stage == workload.NotRecreating, v.recreation.exists && v.Object.GetDeletionTimestamp() == nil:
		return v.retire(ctx)
	default:
		return v.setDependentsAside(ctx)
	}
}

// retire deletes the object that has the name, and nothing that it owns.
func (v *View[P]) retire(ctx context.Context) error {
	successor, err := v.successorOf(v.Release.Status.Recreation)
	if err != nil {
		return err
	}
	if err := v.tryCreating(ctx, successor); err != nil {
		return fmt.Errorf("trying the new %s: %w", v.GroupVersionKind().Kind, err)
	}
	orphan, itself := client.PropagationPolicy(metav1.DeletePropagationOrphan), client.Preconditions{UID: new(v.Object.GetUID())}
	if err := v.Cached.Delete(ctx, clone(v.Object), orphan, itself, client.DryRunAll); err != nil {
		return err
	}
	// Orphaning frees the claims too, but a controller that has yet to see the deletion could give one its owner again.
	if err := v.Edit(ctx, v.Type.(Recreatable[P]).Retain); err != nil || !v.Observed() {
		return err
	}
	if err := v.Edit(ctx, func(object P) { controllerutil.AddFinalizer(object, v1alpha1.RecreateFinalizer) }); err != nil {
		return err
	}
	return v.Cached.Delete(ctx, clone(v.Object), orphan, itself)
}

// createSuccessor fails with a conflict if the old object has changed at all, since its owners may have.
func (v *View[P]) createSuccessor(ctx context.Context) error {
	if freed := clone(v.Object); controllerutil.RemoveFinalizer(freed, v1alpha1.RecreateFinalizer) {
		err := v.Cached.Patch(ctx, freed, client.MergeFromWithOptions(v.Object, client.MergeFromWithOptimisticLock{}))
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return client.IgnoreAlreadyExists(v.Cached.Create(ctx, clone(v.recreation.successor)))
}

// restoreManagers gives the fields back to those who wrote them. Creating an object makes them all its creator's.
func (v *View[P]) restoreManagers(ctx context.Context) error {
	metadata := metav1.ObjectMeta{UID: v.Object.GetUID(), ManagedFields: v.recreation.successor.GetManagedFields()}
	isLost := func(old metav1.ManagedFieldsEntry) bool {
		return !slices.ContainsFunc(v.Object.GetManagedFields(), func(now metav1.ManagedFieldsEntry) bool { return now.Manager == old.Manager })
	}
	if !slices.ContainsFunc(metadata.ManagedFields, isLost) {
		return nil
	}
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metadata})
	if err != nil {
		return err
	}
	return v.Cached.Patch(ctx, clone(v.Object), client.RawPatch(types.MergePatchType, patch))
}
