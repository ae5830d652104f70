package controller

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

const (
	// rewatchAfter is the least time between two watches of one release's pods.
	rewatchAfter = 2 * time.Second
	// maxEvicted is how many evicted pods a watch keeps.
	maxEvicted = 20
)

// podWatches wakes a release when one of its pods is in trouble. A restart need not change the workload's status. Each
// release has a watch with its workload's selector, and keeps only a few evicted pods, so the cost does not grow with the
// cluster.
type podWatches struct {
	client client.WithWatch
	wake   func(types.NamespacedName)

	mu      sync.Mutex
	running map[types.NamespacedName]podWatch
}

type podWatch struct {
	selector string
	stop     context.CancelFunc
	// evicted are kept because most kinds of workload delete such a pod before its release can look.
	evicted []*corev1.Pod
}

// sync starts, replaces or, with a nil selector, ends a release's watch.
func (w *podWatches) sync(ctx context.Context, release types.NamespacedName, selector labels.Selector) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if running, ok := w.running[release]; ok {
		if selector != nil && selector.String() == running.selector {
			return
		}
		running.stop()
		delete(w.running, release)
	}
	if selector == nil {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	w.running[release] = podWatch{selector: selector.String(), stop: stop}
	go wait.JitterUntilWithContext(ctx, func(ctx context.Context) { w.follow(ctx, release, selector) }, rewatchAfter, 1, false)
}

// follow returns when the watch ends. The API server begins each with the pods as they are, so nothing falls between two.
func (w *podWatches) follow(ctx context.Context, release types.NamespacedName, selector labels.Selector) {
	options := &client.ListOptions{Namespace: release.Namespace, LabelSelector: selector, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	watch, err := w.client.Watch(ctx, &corev1.PodList{}, options)
	if err != nil {
		if ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot watch the pods")
		}
		return
	}
	defer watch.Stop()
	for event := range watch.ResultChan() {
		switch pod, ok := event.Object.(*corev1.Pod); {
		case ok && workload.Evicted(pod):
			w.keep(release, pod)
			w.wake(release)
		case ok && workload.Troubled(pod):
			w.wake(release)
		}
	}
}

func (w *podWatches) keep(release types.NamespacedName, pod *corev1.Pod) {
	w.mu.Lock()
	defer w.mu.Unlock()
	running, ok := w.running[release]
	if !ok || slices.ContainsFunc(running.evicted, func(kept *corev1.Pod) bool { return kept.UID == pod.UID }) {
		return
	}
	running.evicted = append(running.evicted[max(0, len(running.evicted)+1-maxEvicted):], pod)
	w.running[release] = running
}

// evicted returns the last pods that a release's watch has seen evicted.
func (w *podWatches) evicted(release types.NamespacedName) []*corev1.Pod {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.running[release].evicted)
}
