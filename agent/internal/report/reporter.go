package report

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	// maxRetryInterval bounds how long a report waits once the hub is back.
	maxRetryInterval = 10 * time.Second
	requestTimeout   = 15 * time.Second
)

// reporter keeps one ClusterRolloutStatus on the hub for each rollout that has releases here. Each try sends the
// newest state, so whatever happened while the hub was away becomes one write.
type reporter struct {
	cluster  string
	releases client.Reader
	hub      client.Client
	clock    clock.PassiveClock

	mu      sync.Mutex
	retries map[v1alpha1.RolloutReference]backoff.BackOff
	paces   map[v1alpha1.RolloutReference]pace
}

func newReporter(cluster string, releases client.Reader, hub client.Client, clock clock.PassiveClock) *reporter {
	return &reporter{
		cluster: cluster, releases: releases, hub: hub, clock: clock,
		retries: map[v1alpha1.RolloutReference]backoff.BackOff{}, paces: map[v1alpha1.RolloutReference]pace{},
	}
}

func (r *reporter) Reconcile(ctx context.Context, rollout v1alpha1.RolloutReference) (ctrl.Result, error) {
	r.mu.Lock()
	paced := r.paces[rollout]
	r.mu.Unlock()
	heldFor, err := r.send(ctx, r.releases, rollout, &paced)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.paces[rollout] = paced
	if paced == (pace{}) {
		delete(r.paces, rollout)
	}
	if err == nil {
		delete(r.retries, rollout)
		return ctrl.Result{RequeueAfter: heldFor}, nil
	}
	if r.retries[rollout] == nil {
		r.retries[rollout] = backoff.NewExponentialBackOff(
			backoff.WithInitialInterval(100*time.Millisecond), backoff.WithMaxInterval(maxRetryInterval), backoff.WithMaxElapsedTime(0))
	}
	failedReports.Inc()
	wait := r.retries[rollout].NextBackOff()
	ctrl.LoggerFrom(ctx).Info("Cannot report to the hub", "rollout", rollout, "error", err.Error(), "retryAfter", wait.String())
	return ctrl.Result{RequeueAfter: wait}, nil
}

// flush stops at the first error but a conflict, since the hub is then most likely away.
func (r *reporter) flush(ctx context.Context, live client.Reader) error {
	var list v1alpha1.BatchReleaseList
	err := live.List(ctx, &list)
	for _, br := range list.Items {
		if br.Spec.Fleet != nil && err == nil {
			err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
				_, err := r.send(ctx, live, br.Spec.Fleet.Rollout, &pace{})
				return err
			})
		}
	}
	return err
}

// send returns how long the report has to wait, if its pace holds it back.
func (r *reporter) send(ctx context.Context, from client.Reader, rollout v1alpha1.RolloutReference, paced *pace) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	stored := &v1alpha1.ClusterRolloutStatus{}
	err := r.hub.Get(ctx, client.ObjectKey{Namespace: r.cluster, Name: rollout.WorkName()}, stored)
	missing := apierrors.IsNotFound(err)
	if err != nil && !missing {
		return 0, fmt.Errorf("reading the report: %w", err)
	}

	var list v1alpha1.BatchReleaseList
	if err := from.List(ctx, &list, client.MatchingLabels(rollout.Labels())); err != nil {
		return 0, fmt.Errorf("listing BatchReleases: %w", err)
	}
	// Anyone may set the labels, but only the work agent spec.fleet.
	releases := slices.DeleteFunc(list.Items, func(br v1alpha1.BatchRelease) bool {
		return br.Spec.Fleet == nil || br.Spec.Fleet.Rollout != rollout
	})
	report := Build(releases)
	report.Features, err = featuresOf(releases)
	if err != nil {
		return 0, err
	}

	switch {
	case len(releases) == 0 && missing:
		return 0, nil
	case len(releases) == 0:
		*paced = pace{}
		return 0, client.IgnoreNotFound(r.hub.Delete(ctx, stored))
	case missing:
		stored.Namespace = r.cluster
		stored.Name = rollout.WorkName()
		stored.Labels = rollout.Labels()
		stored.Status = report
		return 0, r.hub.Create(ctx, stored)
	default:
		return r.update(ctx, stored, report, paced)
	}
}

func (r *reporter) update(
	ctx context.Context, stored *v1alpha1.ClusterRolloutStatus, report v1alpha1.ClusterReport, paced *pace,
) (time.Duration, error) {
	if equality.Semantic.DeepEqual(stored.Status, report) {
		return 0, nil
	}
	change, now := changeFrom(stored.Status, report), r.clock.Now()
	if wait := paced.wait(change, now); wait > 0 {
		return wait, nil
	}
	stored.Status = report
	if err := r.hub.Update(ctx, stored); err != nil {
		return 0, err
	}
	*paced = paced.after(change, report, now)
	return 0, nil
}
