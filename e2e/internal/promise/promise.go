// Package promise watches a sandbox fleet for breaches of Fleetwave's promises: no more clusters in flight than the
// strategy allows, no more new pods than the batch allows, no Ready pod removed below the floor, no start once the
// failure budget is exceeded, no Service left below the floor, and no RolledBack over pods that are not.
//
// It shares no logic with the hub or the agent, and believes neither's claim of success: it works out from pods when a
// batch has passed and a cluster has finished. It knows a pod's workload by the label "app", and its revision by its
// first image.
//
// A fleet has one Watcher, which sees every namespace. The test processes that share the fleet each have a Client.
package promise

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Watcher checks one fleet.
type Watcher struct {
	mu        sync.Mutex
	recorder  recorder
	fleetSize int
	workloads map[Workload]*workload
	rollouts  map[v1alpha1.RolloutReference]*rollout
	services  map[namespace]map[string]*corev1.Service
	breaches  []breach
	restoring bool
}

// breach is a broken promise, kept until the test that owns its subject asks for it.
type breach struct{ subject, text string }

// subjectOf is the name by which a test owns an object: that of its namespace, or in the shared namespace default its own.
func subjectOf(namespace, name string) string {
	if namespace == metav1.NamespaceDefault {
		return name
	}
	return namespace
}

// Watch starts on a fleet that has no workloads yet, and goes on until ctx ends.
func Watch(ctx context.Context, hub client.WithWatch, clusters map[string]client.WithWatch) (*Watcher, error) {
	w := &Watcher{
		fleetSize: len(clusters), workloads: map[Workload]*workload{},
		rollouts: map[v1alpha1.RolloutReference]*rollout{}, services: map[namespace]map[string]*corev1.Service{},
	}
	err := w.Follow(ctx, "hub", hub, &v1alpha1.FleetRolloutList{}, &workv1.ManifestWorkList{})
	for name, c := range clusters {
		err = errors.Join(err, w.Follow(ctx, name, c,
			&corev1.PodList{}, &corev1.ServiceList{}, &v1alpha1.BatchReleaseList{},
			&appsv1.DeploymentList{}, &appsv1.StatefulSetList{}, &appsv1.DaemonSetList{}))
	}
	return w, err
}

// Follow adds kinds to watch, such as workloads whose CRDs have been installed since.
func (w *Watcher) Follow(ctx context.Context, cluster string, c client.WithWatch, kinds ...client.ObjectList) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, kind := range kinds {
		err = errors.Join(err, w.recorder.follow(ctx, cluster, c, kind))
	}
	return err
}

// Unclaimed returns the breaches that no test has asked for: they came after its end, or no test owns their subject.
func (w *Watcher) Unclaimed(ctx context.Context) (texts []string, err error) {
	err = w.caughtUp(ctx, func() {
		for _, b := range w.breaches {
			texts = append(texts, b.subject+": "+b.text)
		}
	})
	return texts, err
}

// caughtUp judges all that has happened so far, and then calls a function with the watcher to itself.
func (w *Watcher) caughtUp(ctx context.Context, then func()) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.replay(ctx)
	then()
	return err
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
		w.noteFlights(e)
	}
	w.checkRollbacks(time.Now())
	return err
}

func (w *Watcher) breach(subject, format string, args ...any) {
	w.breaches = append(w.breaches, breach{subject, fmt.Sprintf(format, args...)})
}

// scaled reads a number or a percentage, which the API server has checked.
func scaled(value *intstr.IntOrString, total int, roundUp bool) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(value, intstr.FromInt32(0)), total, roundUp)
	return n
}
