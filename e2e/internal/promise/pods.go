package promise

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// scaleGrace is how long after a scale Kubernetes' own division of the pods may stand.
const scaleGrace = 3 * time.Second

// Workload names one in the fleet.
type Workload struct{ Cluster, Namespace, Name string }

func (w Workload) String() string { return fmt.Sprintf("%s: %s/%s", w.Cluster, w.Namespace, w.Name) }

type workload struct {
	// exists is false for a workload that is gone or going.
	exists         bool
	size, discount int
	scaledAt       time.Time
	pods           map[types.UID]pod
	history        History
	// stable is the last image that was alone in the workload. Any other is held to its plan.
	stable string
	plans  map[string]*plan
}

type pod struct {
	image       string
	live, ready bool
	readySince  time.Time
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
	target, image := w.workload(Workload{cluster, release.Namespace, release.Spec.WorkloadRef.Name}), imageOf(desired.Spec.Template.Spec)
	attempt := ptr.Deref(release.Spec.Fleet, v1alpha1.FleetLink{}).Attempt
	if known := target.plans[image]; known == nil || known.attempt != attempt {
		target.plans[image] = &plan{release: release.Name, attempt: attempt, inherited: target.census().Live[image]}
	}
	target.plans[image].RolloutPlan, target.plans[image].desired = release.Spec.RolloutPlan, desired
	if image != target.stable {
		// Going back to it is a revert, which has no batches.
		delete(target.plans, target.stable)
	}
	return image, nil
}

// noteRelease takes a fleet's plan from its work, and from the release itself only what an operator adds there.
func (w *Watcher) noteRelease(release *v1alpha1.BatchRelease, e event) (err error) {
	if release.Spec.Fleet == nil {
		_, err = w.notePlan(e.cluster, release)
	}
	plans := w.workload(Workload{e.cluster, release.Namespace, release.Spec.WorkloadRef.Name}).plans
	maps.DeleteFunc(plans, func(_ string, p *plan) bool { return e.deleted && p.release == release.Name })
	for _, p := range plans {
		id := release.Status.RolloutID
		p.skipped, p.promoted = release.Status.SkippedPods, id != "" && release.Annotations[v1alpha1.PromoteAnnotation] == id
	}
	return err
}

func (l *workload) noteWorkload(object client.Object, e event) error {
	raw, err := json.Marshal(object)
	var live shape
	if err = errors.Join(err, json.Unmarshal(raw, &live)); live.Spec.Replicas == nil {
		// A DaemonSet's size shows only after its pods have changed, so a test has to announce it.
		l.size = live.Status.DesiredNumberScheduled - l.discount
	} else if *live.Spec.Replicas != l.size {
		if l.size = *live.Spec.Replicas; l.exists {
			l.scaledAt = e.seen
		}
	}
	if l.exists = !e.deleted && object.GetDeletionTimestamp() == nil; !l.exists {
		l.stable = ""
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

func (w *Watcher) notePod(object *corev1.Pod, e event) {
	name := Workload{e.cluster, object.Namespace, object.Labels["app"]}
	l := w.workload(name)
	now := pod{image: imageOf(object.Spec), live: !e.deleted && object.DeletionTimestamp == nil}
	for _, c := range object.Status.Conditions {
		if c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue {
			now.ready, now.readySince = now.live, c.LastTransitionTime.Time
		}
	}
	before := l.pods[object.UID]
	if l.pods[object.UID] = now; e.deleted {
		delete(l.pods, object.UID)
	}
	census := l.census()
	census.Seen = e.seen
	l.history = append(l.history, census)

	if l.exists && e.seen.Sub(l.scaledAt) > scaleGrace {
		if p := l.plans[now.image]; before.image != now.image && p != nil && l.stable != "" && l.stable != now.image && min(l.size, census.Live[now.image]) > p.allowed(l.size) {
			w.breach("%s: %d pods of %s, where batch %d allows %d", name, census.Live[now.image], now.image, p.passed+1, p.allowed(l.size))
		}
		if floor := l.floor(); before.ready && !now.live && Sum(census.Ready) < floor {
			w.breach("%s: removing %s left %d Ready pods, below the floor of %d", name, object.Name, Sum(census.Ready), floor)
		}
	}
	for image, p := range l.plans {
		p.advance(census.Live[image], census.Ready[image], l.size)
	}
	if len(census.Live) == 1 && now.live && l.exists {
		l.stable = now.image
	}
}

// floor is the lowest that any plan in force allows, and 0 for a workload that is not released.
func (l *workload) floor() int {
	if len(l.plans) == 0 {
		return 0
	}
	floor := l.size
	for _, p := range l.plans {
		floor = min(floor, p.floor(l.size))
	}
	return floor
}
