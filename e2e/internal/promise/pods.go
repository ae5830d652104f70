package promise

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// scaleGrace is how long after a scale Kubernetes' own division of the pods may stand.
const scaleGrace = 3 * time.Second

// Workload names a Deployment in the fleet.
type Workload struct{ Cluster, Namespace, Name string }

func (w Workload) String() string { return fmt.Sprintf("%s: %s/%s", w.Cluster, w.Namespace, w.Name) }

type workload struct {
	// exists is false for a Deployment that is gone or going.
	exists   bool
	size     int
	scaledAt time.Time
	pods     map[types.UID]pod
	history  History
	// stable is the last image that was alone in the workload. Any other is held to its plan.
	stable string
	plans  map[string]*plan
}

type pod struct {
	image       string
	live, ready bool
	readySince  time.Time
}

// plan is how an image may spread.
type plan struct {
	release  string
	attempt  v1alpha1.Attempt
	batches  []v1alpha1.RolloutBatch
	strategy appsv1.DeploymentStrategy
	// passed is how many batches have had enough Ready pods, and inherited how many pods the attempt found.
	passed, inherited int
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
	var desired appsv1.Deployment
	if err := json.Unmarshal(release.Spec.Workload.Raw, &desired); err != nil {
		return "", fmt.Errorf("BatchRelease %s: %w", release.Name, err)
	}
	target, image := w.workload(Workload{cluster, release.Namespace, release.Spec.WorkloadRef.Name}), imageOf(desired.Spec.Template.Spec)
	attempt := ptr.Deref(release.Spec.Fleet, v1alpha1.FleetLink{}).Attempt
	if known := target.plans[image]; known == nil || known.attempt != attempt {
		target.plans[image] = &plan{release: release.Name, attempt: attempt, inherited: target.census().Live[image]}
	}
	target.plans[image].batches, target.plans[image].strategy = release.Spec.RolloutPlan.RolloutBatches, desired.Spec.Strategy
	if image != target.stable {
		// Going back to it is a revert, which has no batches.
		delete(target.plans, target.stable)
	}
	return image, nil
}

func (l *workload) dropPlans(release string) {
	maps.DeleteFunc(l.plans, func(_ string, p *plan) bool { return p.release == release })
}

func (l *workload) noteDeployment(d *appsv1.Deployment, e event) {
	if size := int(*d.Spec.Replicas); size != l.size {
		if l.size = size; l.exists {
			l.scaledAt = e.seen
		}
	}
	if l.exists = !e.deleted && d.DeletionTimestamp == nil; !l.exists {
		l.stable = ""
	}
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
	before, known := l.pods[object.UID]
	if l.pods[object.UID] = now; e.deleted {
		delete(l.pods, object.UID)
	}
	census := l.census()
	census.Seen = e.seen
	l.history = append(l.history, census)

	if l.exists && e.seen.Sub(l.scaledAt) > scaleGrace {
		if p := l.plans[now.image]; !known && p != nil && l.stable != "" && l.stable != now.image && census.Live[now.image] > p.allowed(l.size) {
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

func (p *plan) recreates() bool { return p.strategy.Type == appsv1.RecreateDeploymentStrategyType }

// total is the number of new pods once batch i, counted from 0, is done.
func (p *plan) total(i, size int) int {
	if i >= len(p.batches)-1 || p.recreates() {
		return size
	}
	total := 0
	for _, b := range p.batches[:i+1] {
		total += scaled(b.Replicas, size, true)
	}
	return min(total, size)
}

func (p *plan) maxUnavailable(i, size int) int {
	if len(p.batches) == 0 {
		return 0
	}
	return scaled(p.batches[min(i, len(p.batches)-1)].MaxUnavailable, size, true)
}

func (p *plan) allowed(size int) int { return max(p.inherited, p.total(p.passed, size)) }

func (p *plan) advance(live, ready, size int) {
	for ; p.passed < len(p.batches)-1; p.passed++ {
		total := p.total(p.passed, size)
		if live < total || ready+p.maxUnavailable(p.passed, size) < total || ready == 0 && total > 0 {
			return
		}
	}
}

func (p *plan) floor(size int) int {
	if p.recreates() {
		return 0
	}
	// The batch that has just passed may still be removing its old pods.
	floor := size - max(p.maxUnavailable(p.passed, size), p.maxUnavailable(max(0, p.passed-1), size))
	if rolling := p.strategy.RollingUpdate; rolling != nil && rolling.MaxSurge != nil && scaled(rolling.MaxSurge, size, true) == 0 {
		floor -= max(1, scaled(intstr.ValueOrDefault(rolling.MaxUnavailable, intstr.FromString("25%")), size, false))
	}
	return floor
}
