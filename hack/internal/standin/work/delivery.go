package work

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	// A work is applied again after this, plus up to half as much.
	resyncInterval = 4 * time.Minute
	// deletionPoll is how often an object that has finalizers is looked at.
	deletionPoll = 200 * time.Millisecond
)

// delivery applies works, and keeps the list of what each has delivered in an AppliedManifestWork on the spoke.
type delivery struct {
	hub     client.Client
	spoke   spoke
	hubHash string
}

func newDelivery(hub client.Client, target spoke, hubURL string) delivery {
	return delivery{hub: hub, spoke: target, hubHash: fmt.Sprintf("%x", sha256.Sum256([]byte(hubURL)))}
}

func (d delivery) Reconcile(ctx context.Context, work *workv1.ManifestWork) (reconcile.Result, error) {
	if !work.DeletionTimestamp.IsZero() {
		return d.withdraw(ctx, work)
	}
	if !controllerutil.ContainsFinalizer(work, workv1.ManifestWorkFinalizer) {
		before := work.DeepCopy()
		controllerutil.AddFinalizer(work, workv1.ManifestWorkFinalizer)
		if err := d.hub.Patch(ctx, work, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return reconcile.Result{}, err
		}
	}
	if meta.IsStatusConditionTrue(work.Status.Conditions, workv1.WorkComplete) {
		return reconcile.Result{}, nil
	}
	record, err := d.ensureRecord(ctx, work)
	if err != nil {
		return reconcile.Result{}, err
	}

	manifests := d.spoke.parse(work.Spec.Workload.Manifests)
	var failures error
	for _, m := range inApplyOrder(manifests) {
		if m.err == nil && !isComplete(work, m.meta) {
			m.err = d.spoke.apply(ctx, work.Spec, m, ownerReference(record))
		}
		// Trying again does not settle a conflict between field managers.
		if !errors.Is(m.err, errFieldConflict) {
			failures = errors.Join(failures, m.err)
		}
	}
	before := work.Status.DeepCopy()
	reportApplied(work, manifests)
	lingering, pruneErr := d.spoke.prune(ctx, record, manifests)
	if err := errors.Join(failures, pruneErr, updateStatus(ctx, d.hub, work, before)); err != nil {
		return reconcile.Result{}, err
	}
	if lingering {
		return reconcile.Result{RequeueAfter: time.Second}, nil
	}
	return reconcile.Result{RequeueAfter: wait.Jitter(resyncInterval, 0.5)}, nil
}

func (d delivery) recordKey(work *workv1.ManifestWork) client.ObjectKey {
	return client.ObjectKey{Name: d.hubHash + "-" + work.Name}
}

func (d delivery) ensureRecord(ctx context.Context, work *workv1.ManifestWork) (*workv1.AppliedManifestWork, error) {
	record := &workv1.AppliedManifestWork{}
	if err := d.spoke.client.Get(ctx, d.recordKey(work), record); !apierrors.IsNotFound(err) {
		return record, err
	}
	record.Name = d.recordKey(work).Name
	record.Labels = work.Labels
	record.Finalizers = []string{workv1.AppliedManifestWorkFinalizer}
	record.Spec = workv1.AppliedManifestWorkSpec{HubHash: d.hubHash, AgentID: "agent", ManifestWorkName: work.Name}
	return record, d.spoke.client.Create(ctx, record)
}

// withdraw deletes what the work owns, and lets the work go when all of that is gone. Ownership is as it was last
// applied: a deleteOption that arrives together with the deletion comes too late.
func (d delivery) withdraw(ctx context.Context, work *workv1.ManifestWork) (reconcile.Result, error) {
	record := &workv1.AppliedManifestWork{}
	err := d.spoke.client.Get(ctx, d.recordKey(work), record)
	if apierrors.IsNotFound(err) {
		before := work.DeepCopy()
		if !controllerutil.RemoveFinalizer(work, workv1.ManifestWorkFinalizer) {
			return reconcile.Result{}, nil
		}
		patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
		return reconcile.Result{}, client.IgnoreNotFound(d.hub.Patch(ctx, work, patch))
	}
	if err != nil {
		return reconcile.Result{}, err
	}

	before := work.Status.DeepCopy()
	meta.SetStatusCondition(&work.Status.Conditions, metav1.Condition{
		Type:               workv1.WorkDeleting,
		Status:             metav1.ConditionTrue,
		Reason:             "WorkDeleting",
		Message:            "The work's objects are being deleted",
		ObservedGeneration: work.Generation,
	})
	if err := updateStatus(ctx, d.hub, work, before); err != nil {
		return reconcile.Result{}, err
	}
	lingering, err := d.spoke.prune(ctx, record, nil)
	if err != nil {
		return reconcile.Result{}, err
	}
	if lingering {
		return reconcile.Result{RequeueAfter: deletionPoll}, nil
	}
	if controllerutil.RemoveFinalizer(record, workv1.AppliedManifestWorkFinalizer) {
		if err := d.spoke.client.Update(ctx, record); err != nil {
			return reconcile.Result{}, err
		}
	}
	if err := client.IgnoreNotFound(d.spoke.client.Delete(ctx, record)); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: time.Millisecond}, nil
}

// reportApplied lists the manifests in the status. Each keeps the other conditions and the feedback that it had.
func reportApplied(work *workv1.ManifestWork, manifests []*manifest) {
	entries := make([]workv1.ManifestCondition, len(manifests))
	failed := 0
	for i, m := range manifests {
		if previous := entryFor(work, m.meta); previous != nil {
			previous.DeepCopyInto(&entries[i])
		}
		entries[i].ResourceMeta = m.meta
		applied := metav1.Condition{
			Type:               workv1.ManifestApplied,
			Status:             metav1.ConditionTrue,
			Reason:             workv1.AppliedManifestComplete,
			Message:            "The manifest is applied",
			ObservedGeneration: work.Generation,
		}
		if m.err != nil {
			failed++
			applied.Status = metav1.ConditionFalse
			applied.Reason = workv1.AppliedManifestFailed
			applied.Message = m.err.Error()
		}
		meta.SetStatusCondition(&entries[i].Conditions, applied)
	}
	work.Status.ResourceStatus.Manifests = entries
	// OCM says nothing of a work with no manifests, so Applied is then absent or stays at an old generation.
	if len(manifests) == 0 {
		return
	}
	applied := metav1.Condition{
		Type:               workv1.WorkApplied,
		Status:             metav1.ConditionTrue,
		Reason:             "AppliedManifestWorkComplete",
		Message:            "Every manifest is applied",
		ObservedGeneration: work.Generation,
	}
	if failed > 0 {
		// OCM gives the cause only on the manifest's own condition.
		applied.Status = metav1.ConditionFalse
		applied.Reason = "AppliedManifestWorkFailed"
		applied.Message = "A manifest was not applied"
	}
	meta.SetStatusCondition(&work.Status.Conditions, applied)
}

// entryFor finds an object's entry in the status, wherever its manifest stood in the list.
func entryFor(work *workv1.ManifestWork, resource workv1.ManifestResourceMeta) *workv1.ManifestCondition {
	for i, entry := range work.Status.ResourceStatus.Manifests {
		resource.Ordinal = entry.ResourceMeta.Ordinal
		if resource == entry.ResourceMeta {
			return &work.Status.ResourceStatus.Manifests[i]
		}
	}
	return nil
}

func isComplete(work *workv1.ManifestWork, resource workv1.ManifestResourceMeta) bool {
	entry := entryFor(work, resource)
	return entry != nil && meta.IsStatusConditionTrue(entry.Conditions, workv1.ManifestComplete)
}
