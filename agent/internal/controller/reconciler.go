package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"k8s.io/utils/keymutex"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// pollInterval covers what raises no event while a release runs, such as an Event that explains a pod.
const pollInterval = 5 * time.Second

// Reconciler drives every BatchRelease of a cluster.
type Reconciler struct {
	client client.Client
	// live reads releases: acting on an old status could reopen a batch that is done.
	live     client.Reader
	kinds    *kinds
	gates    *gate.Runner
	pods     *podWatches
	recorder events.EventRecorder
	clock    clock.PassiveClock
	// workloads lets one release at a time look at a workload, so that two cannot both claim it.
	workloads keymutex.KeyMutex
	// memories holds a *memory for each release, by its name.
	memories     sync.Map
	uninstalling bool
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	br := &v1alpha1.BatchRelease{}
	err := r.live.Get(ctx, request.NamespacedName, br)
	if apierrors.IsNotFound(err) {
		r.gates.Sync(ctx, request.NamespacedName, nil)
		r.pods.sync(ctx, request.NamespacedName, nil)
		r.memories.Delete(request.NamespacedName)
		return ctrl.Result{}, nil
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	after, err := r.reconcile(ctx, br)
	if apierrors.IsConflict(err) {
		// The change that caused it has queued the release again.
		after = time.Second
	} else if err != nil {
		r.recorder.Eventf(br, nil, corev1.EventTypeWarning, "Error", "Reconcile", "%s", condition.Shorten(err.Error(), condition.MaxMessage))
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: after}, nil
}

func (r *Reconciler) reconcile(ctx context.Context, br *v1alpha1.BatchRelease) (_ time.Duration, err error) {
	key := br.Spec.WorkloadRef.String()
	r.workloads.LockKey(key)
	defer func() { err = errors.Join(err, r.workloads.UnlockKey(key)) }()
	control, facts, err := r.observe(ctx, br)
	if err != nil {
		return 0, errors.Join(err, r.store(ctx, br, r.plan(br, &release.Facts{Unknown: err.Error()})))
	}
	for {
		before, steps := br.Status, r.plan(br, &facts)
		if err := r.store(ctx, br, steps); err != nil {
			return 0, client.IgnoreNotFound(err)
		}
		next := steps[len(steps)-1]
		r.memoryOf(br).stepped = r.clock.Now().Round(0)
		facts.WasAway = false
		r.gates.Notify(ctx, next.Notices)
		if !next.Advanced {
			r.gates.Sync(ctx, client.ObjectKeyFromObject(br), next.Calls)
			r.watchPods(ctx, br, facts)
			if err := r.act(ctx, br, control, next, next.Undoes(facts)); err != nil {
				return 0, err
			}
			return r.prod(ctx, br, control.workload, recheckAfter(next))
		}
		if release.OutdatesFacts(before, br.Status) {
			control, facts, err = r.observe(ctx, br)
			if err != nil {
				return 0, err
			}
		}
	}
}

func (r *Reconciler) watchPods(ctx context.Context, br *v1alpha1.BatchRelease, facts release.Facts) {
	selector := facts.Selector
	if !release.WatchesPods(br.Status) {
		selector = nil
	}
	r.pods.sync(ctx, client.ObjectKeyFromObject(br), selector)
}

func recheckAfter(next release.Decision) time.Duration {
	switch {
	case len(next.Labels) > 0:
		// A pod's labels raise no event.
		return time.Millisecond
	case next.Unfinished && (next.RecheckAfter == 0 || next.RecheckAfter > pollInterval):
		return pollInterval
	default:
		return next.RecheckAfter
	}
}

// store writes the status of the last step. The finalizer is there only while the release is unfinished, so that one at
// rest can be deleted when no agent runs.
func (r *Reconciler) store(ctx context.Context, br *v1alpha1.BatchRelease, steps []release.Decision) error {
	next := steps[len(steps)-1]
	if next.Unfinished && br.DeletionTimestamp == nil {
		if err := r.setFinalizer(ctx, br, controllerutil.AddFinalizer); err != nil {
			return err
		}
	}
	if !equality.Semantic.DeepEqual(br.Status, next.Status) {
		before := br.Status
		br.Status = next.Status
		if err := r.client.Status().Update(ctx, br); err != nil {
			return fmt.Errorf("writing the status: %w", err)
		}
		for _, step := range steps {
			r.announce(ctx, br, before, step)
			before = step.Status
		}
	}
	if !next.Unfinished {
		return r.setFinalizer(ctx, br, controllerutil.RemoveFinalizer)
	}
	return nil
}

func (r *Reconciler) setFinalizer(ctx context.Context, br *v1alpha1.BatchRelease, change func(client.Object, string) bool) error {
	before := br.DeepCopy()
	if !change(br, v1alpha1.ReleaseFinalizer) {
		return nil
	}
	return r.client.Patch(ctx, br, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// announce logs and records the start of each batch, a failure, each end, and what befalls the workload in between.
func (r *Reconciler) announce(ctx context.Context, br *v1alpha1.BatchRelease, before v1alpha1.BatchReleaseStatus, step release.Decision) {
	now, event := step.Status, step.Event
	current := condition.Current(now.Conditions)
	reason, message := current.Reason, current.Message
	became := func(conditionType string) bool {
		return meta.IsStatusConditionTrue(now.Conditions, conditionType) && !meta.IsStatusConditionTrue(before.Conditions, conditionType)
	}
	eventType := corev1.EventTypeNormal
	switch {
	case now.Failure != nil && before.Failure == nil:
		eventType = corev1.EventTypeWarning
		reason = now.Failure.Reason
	case now.Crashing != "" && before.Crashing == "":
		eventType = corev1.EventTypeWarning
		reason = v1alpha1.ReasonPodsCrashing
	case became(v1alpha1.ConditionStalled):
		eventType = corev1.EventTypeWarning
	case now.BatchRollingState == v1alpha1.BatchInitializing && before.BatchRollingState != v1alpha1.BatchInitializing:
		reason = "BatchStarted"
	case event != release.WorkloadNormalState && event != release.WorkloadStillReconciling && before.WorkloadUID != "":
		reason = string(event)
	case !became(v1alpha1.ConditionReady):
		return
	}
	ctrl.LoggerFrom(ctx).Info("Release changed", "state", now.RollingState, "reason", reason, "message", message)
	r.recorder.Eventf(br, nil, eventType, reason, "Release", "%s", message)
}

// plan returns the next steps. The last also says what the workload runs.
func (r *Reconciler) plan(br *v1alpha1.BatchRelease, facts *release.Facts) []release.Decision {
	steps := release.Stride(*br, *facts, r.clock.Now())
	release.NoteLive(br, facts, &steps[len(steps)-1], r.clock.Now())
	return steps
}
