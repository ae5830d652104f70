// Package promise watches a sandbox fleet for breaches of Fleetwave's promises: no more clusters in flight than the
// strategy allows, no more new pods than the batch allows, no Ready pod removed below the floor, no start once the
// failure budget is exceeded, no Service left below the floor, and no RolledBack over pods that are not.
//
// It shares no logic with the hub or the agent, and believes neither's claim of success: it works out from pods when a
// batch has passed and a cluster has finished. It knows a pod's workload by the label "app", and its revision by its
// first image.
package promise

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Watcher checks one fleet. Its methods are for one goroutine.
type Watcher struct {
	recorder  recorder
	fleetSize int
	workloads map[Workload]*workload
	rollouts  map[v1alpha1.RolloutReference]*rollout
	services  map[namespace]map[string]*corev1.Service
	breaches  []string
	restoring bool
}

// Watch starts on a fleet that has no workloads yet, and goes on until ctx ends.
func Watch(ctx context.Context, hub client.WithWatch, clusters map[string]client.WithWatch) (*Watcher, error) {
	w := &Watcher{
		fleetSize: len(clusters), workloads: map[Workload]*workload{},
		rollouts: map[v1alpha1.RolloutReference]*rollout{}, services: map[namespace]map[string]*corev1.Service{},
	}
	err := errors.Join(w.recorder.follow(ctx, "hub", hub, &v1alpha1.FleetRolloutList{}), w.recorder.follow(ctx, "hub", hub, &workv1.ManifestWorkList{}))
	for name, c := range clusters {
		err = errors.Join(err, w.Follow(ctx, name, c,
			&corev1.PodList{}, &corev1.ServiceList{}, &v1alpha1.BatchReleaseList{},
			&appsv1.DeploymentList{}, &appsv1.StatefulSetList{}, &appsv1.DaemonSetList{}))
	}
	return w, err
}

// Follow adds kinds of workload whose CRDs have been installed since.
func (w *Watcher) Follow(ctx context.Context, cluster string, c client.WithWatch, kinds ...client.ObjectList) (err error) {
	for _, kind := range kinds {
		err = errors.Join(err, w.recorder.follow(ctx, cluster, c, kind))
	}
	return err
}

// Excuse says that the test is about to disturb a workload's pods, as a scale does, or its Service.
func (w *Watcher) Excuse(ctx context.Context, of Workload) error {
	err := w.replay(ctx)
	w.workload(of).excusedAt = time.Now()
	return err
}

// Aborting says that the test is about to abort a release that stands still. Any further pod of its image is a breach.
func (w *Watcher) Aborting(ctx context.Context, of Workload, image string) error {
	err := w.replay(ctx)
	w.workload(of).aborted = image
	return err
}

// Cramp says that a workload has no room to surge, so that its floor allows for its own maxUnavailable from now on.
func (w *Watcher) Cramp(ctx context.Context, of Workload) error {
	err := w.replay(ctx)
	w.workload(of).cramped = true
	return err
}

// Restoring calls a function that puts back works from a backup. They start no cluster, and put none in flight.
func (w *Watcher) Restoring(ctx context.Context, restore func()) error {
	err := w.replay(ctx)
	w.restoring = true
	defer func() { w.restoring = false }()
	restore()
	return errors.Join(err, w.replay(ctx))
}

// Discount says that some of a DaemonSet's nodes are not Ready.
func (w *Watcher) Discount(of Workload, nodes int) { w.workload(of).discount = nodes }

// Breaches returns those since it was last called.
func (w *Watcher) Breaches(ctx context.Context) ([]string, error) {
	err := w.replay(ctx)
	breaches := w.breaches
	w.breaches = nil
	return breaches, err
}

// History returns what a workload's pods have been through so far.
func (w *Watcher) History(ctx context.Context, of Workload) (History, error) {
	err := w.replay(ctx)
	return w.workload(of).history, err
}

func (w *Watcher) replay(ctx context.Context) error {
	events, err := w.recorder.drain(ctx)
	for _, e := range events {
		switch object := e.object.(type) {
		case *v1alpha1.FleetRollout:
			w.noteRollout(object, e)
		case *workv1.ManifestWork:
			err = errors.Join(err, w.noteWork(object, e.deleted))
		case *v1alpha1.BatchRelease:
			err = errors.Join(err, w.noteRelease(object, e))
		case *corev1.Pod:
			w.notePod(object, e)
		case *corev1.Service:
			w.noteService(object, e)
		default:
			err = errors.Join(err, w.workload(Workload{e.cluster, object.GetNamespace(), object.GetName()}).noteWorkload(object, e))
		}
		w.noteFinished()
	}
	w.checkRollbacks(time.Now())
	return err
}

func (w *Watcher) breach(format string, args ...any) {
	w.breaches = append(w.breaches, fmt.Sprintf(format, args...))
}

// scaled reads a number or a percentage, which the API server has checked.
func scaled(value *intstr.IntOrString, total int, roundUp bool) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(value, intstr.FromInt32(0)), total, roundUp)
	return n
}
