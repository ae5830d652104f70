package promise

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// grace is how long after a scale Kubernetes' own division of the pods may stand, and how long any other blow excuses.
const grace = 3 * time.Second

// Workload names one in the fleet.
type Workload struct{ Cluster, Namespace, Name string }

func (w Workload) String() string { return fmt.Sprintf("%s: %s/%s", w.Cluster, w.Namespace, w.Name) }

func (w Workload) subject() string { return subjectOf(w.Namespace, w.Name) }

type workload struct {
	// exists is false for a workload that is gone or going.
	exists         bool
	size, discount int
	shape          shape
	// scaledAt, excusedAt and blows are when others disturbed it. A blow is a Ready pod's crash or eviction.
	scaledAt, excusedAt time.Time
	blows               []time.Time
	pods                map[types.UID]pod
	history             History
	// stable is the last image that was alone in the workload. Any other is held to its plan.
	stable string
	plans  map[string]*plan
	// lastFloor is the floor that it had when its release was deleted.
	lastFloor int
	cramped   bool
	// aborted is an image that may get no more pods.
	aborted string
}

type pod struct {
	image       string
	live, ready bool
	readySince  time.Time
	// struck is true of one that has crashed or is evicted.
	struck bool
	labels map[string]string
	ports  []corev1.ContainerPort
}

func (w *Watcher) workload(name Workload) *workload {
	if w.workloads[name] == nil {
		w.workloads[name] = &workload{pods: map[types.UID]pod{}, plans: map[string]*plan{}}
	}
	return w.workloads[name]
}

func imageOf(spec corev1.PodSpec) string {
	if len(spec.Containers) == 0 {
		return ""
	}
	return spec.Containers[0].Image
}

// notePlan puts a release's plan into force, and returns the image that it is for.
func (w *Watcher) notePlan(cluster string, release *v1alpha1.BatchRelease) (string, error) {
	desired := shape{Kind: release.Spec.WorkloadRef.Kind}
	if err := json.Unmarshal(release.Spec.Workload.Raw, &desired); err != nil {
		return "", fmt.Errorf("BatchRelease %s: %w", release.Name, err)
	}
	l := w.workload(Workload{cluster, release.Namespace, release.Spec.WorkloadRef.Name})
	image := imageOf(desired.Spec.Template.Spec)
	attempt := ptr.Deref(release.Spec.Fleet, v1alpha1.FleetLink{}).Attempt
	isNew := l.plans[image] == nil || l.plans[image].attempt != attempt
	if isNew {
		l.plans[image] = &plan{release: release.Name, attempt: attempt, inherited: l.census().Live[image]}
	}
	l.plans[image].RolloutPlan = release.Spec.RolloutPlan
	l.plans[image].desired = desired
	// The pods that an attempt finds count towards its batches, as when a rollback returns to an image that most of them still have.
	if census := l.census(); census.Live[image] > 0 && l.exists && isNew {
		l.plans[image].advance(census.Live[image], census.Ready[image], l.size)
	}
	if image != l.stable {
		// Going back to it is a revert, which has no batches.
		delete(l.plans, l.stable)
	}
	return image, nil
}

// noteRelease takes a fleet's plan from its work, and from the release itself only what an operator adds there.
func (w *Watcher) noteRelease(release *v1alpha1.BatchRelease, e event) (err error) {
	if release.Spec.Fleet == nil {
		_, err = w.notePlan(e.cluster, release)
	}
	l := w.workload(Workload{e.cluster, release.Namespace, release.Spec.WorkloadRef.Name})
	if e.deleted {
		l.lastFloor = l.floor()
	}
	maps.DeleteFunc(l.plans, func(_ string, p *plan) bool { return e.deleted && p.release == release.Name })
	for _, p := range l.plans {
		id := release.Status.RolloutID
		p.skipped = release.Status.SkippedPods
		p.promoted = id != "" && release.Annotations[v1alpha1.PromoteAnnotation] == id
	}
	return err
}

func (l *workload) noteWorkload(object client.Object, e event) error {
	raw, err := json.Marshal(object)
	live := shape{Kind: reflect.TypeOf(object).Elem().Name()}
	err = errors.Join(err, json.Unmarshal(raw, &live))
	if live.Spec.Replicas == nil {
		// A DaemonSet's size shows only after its pods have changed, so a test has to announce it.
		l.size = live.Status.DesiredNumberScheduled - l.discount
	} else if *live.Spec.Replicas != l.size {
		l.size = *live.Spec.Replicas
		if l.exists {
			l.scaledAt = e.seen
		}
	}
	l.shape = live
	existed := l.exists
	l.exists = !e.deleted && object.GetDeletionTimestamp() == nil
	switch images := slices.Collect(maps.Keys(l.census().Live)); {
	case !l.exists:
		l.stable = ""
	case !existed && len(images) == 1:
		// It was re-created around its pods.
		l.stable = images[0]
	}
	return err
}

func (l *workload) census() Census {
	c := Census{Live: map[string]int{}, Ready: map[string]int{}, Present: map[string]int{}}
	for _, p := range l.pods {
		c.Present[p.image]++
		if p.live {
			c.Live[p.image]++
		}
		if p.ready {
			c.Ready[p.image]++
		}
	}
	return c
}

func podOf(object *corev1.Pod, deleted bool) pod {
	ended := object.Status.Phase == corev1.PodFailed || object.Status.Phase == corev1.PodSucceeded
	p := pod{image: imageOf(object.Spec), live: !deleted && object.DeletionTimestamp == nil && !ended, labels: object.Labels}
	for _, c := range object.Status.Conditions {
		switch {
		case c.Status != corev1.ConditionTrue:
		case c.Type == corev1.PodReady:
			p.ready = p.live
			p.readySince = c.LastTransitionTime.Time
		case c.Type == corev1.DisruptionTarget:
			p.struck = true
		}
	}
	for _, c := range slices.Concat(object.Spec.InitContainers, object.Spec.Containers) {
		p.ports = append(p.ports, c.Ports...)
	}
	p.struck = p.struck || ended || slices.ContainsFunc(slices.Concat(object.Status.InitContainerStatuses, object.Status.ContainerStatuses),
		func(c corev1.ContainerStatus) bool {
			return c.State.Terminated != nil && c.State.Terminated.ExitCode != 0
		})
	return p
}

func (w *Watcher) notePod(object *corev1.Pod, e event) {
	name := Workload{e.cluster, object.Namespace, object.Labels["app"]}
	l := w.workload(name)
	before := l.pods[object.UID]
	now := podOf(object, e.deleted)
	served := w.endpointsIn(name.namespace())
	l.pods[object.UID] = now
	if e.deleted {
		delete(l.pods, object.UID)
	}
	census := l.census()
	census.Seen = e.seen
	l.history = append(l.history, census)

	lost := before.ready && !now.ready
	if lost && now.struck {
		l.blows = append(l.blows, e.seen)
	}
	removed := lost && !now.live && !now.struck
	switch {
	case removed && (l.bound(e) || !l.exists):
		w.checkServices(name.namespace(), served, "removing "+object.Name, e)
	case before.ready && now.ready:
		w.checkServices(name.namespace(), served, "relabelling "+object.Name, e)
	}
	if before.image != now.image {
		w.checkNewPod(name, now.image, e)
	}
	if floor := l.floor(); removed && l.bound(e) && Sum(census.Ready)+l.justLost(e) < floor {
		w.breach(name.subject(), "%s: removing %s left %d Ready pods, below the floor of %d", name, object.Name, Sum(census.Ready), floor)
	}
	for image, p := range l.plans {
		p.advance(census.Live[image], census.Ready[image], l.size)
	}
	if len(census.Live) == 1 && now.live && l.exists {
		l.stable = now.image
	}
}

func (w *Watcher) checkNewPod(name Workload, image string, e event) {
	l := w.workload(name)
	live := l.census().Live[image]
	if p := l.plans[image]; p != nil && l.bound(e) && l.stable != "" && l.stable != image && min(l.size, live) > p.allowed(l.size) {
		w.breach(name.subject(), "%s: %d pods of %s, where batch %d allows %d", name, live, image, p.passed+1, p.allowed(l.size))
	}
	if image == l.aborted {
		w.breach(name.subject(), "%s: a pod of %s was added after its abort", name, image)
	}
	w.checkRollbacks(e.seen)
}

// bound says whether the workload's pods are held to its plans just now.
func (l *workload) bound(e event) bool {
	return l.exists && e.seen.Sub(l.scaledAt) > grace && e.seen.Sub(l.excusedAt) > grace
}

// justLost counts the Ready pods that crashed or were evicted too lately for a move that was under way to allow for it.
func (l *workload) justLost(e event) int {
	l.blows = slices.DeleteFunc(l.blows, func(at time.Time) bool { return e.seen.Sub(at) > grace })
	return len(l.blows)
}

// floor is the lowest that any plan in force allows, and 0 for a workload that is not released.
func (l *workload) floor() int {
	if len(l.plans) == 0 {
		return 0
	}
	floor := l.size
	for _, p := range l.plans {
		floor = min(floor, p.floor(l.size, l.cramped))
	}
	return floor
}
