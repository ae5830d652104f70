package nodes

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// life is one pod's, from the moment that it came to a node. Its containers keep the images that they had then.
type life struct {
	uid types.UID
	// title is how a kubelet's messages name the pod.
	title         string
	hostIP, podIP string
	restartPolicy corev1.RestartPolicy
	job           bool
	// containers has the init containers first.
	containers []*container

	began, stopping time.Time
	// unmounted is true while a volume lacks its Secret or ConfigMap.
	unmounted bool
	evicted   bool
	// end is the phase of a pod that has ended.
	end corev1.PodPhase
	// unwritten is true while the pod's status is behind.
	unwritten bool
}

func newLife(pod *corev1.Pod) *life {
	l := &life{
		uid: pod.UID, title: fmt.Sprintf("%s_%s(%s)", pod.Name, pod.Namespace, pod.UID), restartPolicy: pod.Spec.RestartPolicy,
		job: slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "Job" }),
	}
	waitsFor := containerCreating
	if len(pod.Spec.InitContainers) > 0 {
		waitsFor = podInitializing
	}
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		c := &container{pod: l, spec: spec, fault: faultOf(spec.Image), status: corev1.ContainerStatus{Name: spec.Name, Image: spec.Image}}
		switch {
		case i >= len(pod.Spec.InitContainers):
		case spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways:
			c.role = sidecar
		default:
			c.role = initializer
		}
		c.wait(waitsFor, "", time.Time{})
		l.containers = append(l.containers, c)
	}
	return l
}

// advance takes each container through at most one step that is due, and reports whether the status has changed.
func (l *life) advance(t timing, now time.Time) (changed bool) {
	first := l.began.IsZero()
	switch {
	case first:
		l.began = now
	case l.end != "":
		return false
	case l.has(evict) && !now.Before(l.began.Add(t.failAfter)):
		l.evict(now)
		return true
	case l.doomed():
		l.finish(corev1.PodFailed, 1, "Error", now)
		return true
	}
	for c := range l.active {
		if s := c.next(t); s != nil && !now.Before(c.since.Add(s.after)) {
			before := c.status.DeepCopy()
			s.take(t, now)
			changed = changed || !equality.Semantic.DeepEqual(before, &c.status)
		}
	}
	if phase := l.phase(); phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		l.finish(phase, 0, "Completed", now)
	}
	return changed || first
}

// due returns when advance next has something to do, if ever.
func (l *life) due(t timing) (time.Time, bool) {
	var times []time.Time
	if l.doomed() {
		times = append(times, l.began)
	}
	if l.has(evict) {
		times = append(times, l.began.Add(t.failAfter))
	}
	if l.unmounted {
		times = append(times, time.Now().Add(configPoll))
	}
	for c := range l.active {
		if s := c.next(t); s != nil {
			times = append(times, c.since.Add(s.after))
		}
	}
	if l.end != "" || len(times) == 0 {
		return time.Time{}, false
	}
	return slices.MinFunc(times, time.Time.Compare), true
}

// active yields the containers that wait for no volume and no init container.
func (l *life) active(yield func(*container) bool) {
	if l.unmounted {
		return
	}
	for _, c := range l.containers {
		if !yield(c) || c.holdsUp() && !l.initialized() {
			return
		}
	}
}

// initialized stays true while a sidecar restarts.
func (l *life) initialized() bool {
	return !slices.ContainsFunc(l.containers, (*container).holdsUp) || slices.ContainsFunc(l.with(regular), (*container).hasRun)
}

// doomed is true for a Job's pod with a broken image, which fails whatever its restart policy.
func (l *life) doomed() bool { return l.job && l.has(broken) && l.phase() == corev1.PodRunning }

func (l *life) phase() corev1.PodPhase {
	all := func(is func(*container) bool) bool {
		return !slices.ContainsFunc(l.with(regular), func(c *container) bool { return !is(c) })
	}
	switch {
	case l.end != "":
		return l.end
	case slices.ContainsFunc(l.with(initializer), (*container).failedForGood):
		return corev1.PodFailed
	case !all((*container).hasRun):
		return corev1.PodPending
	case all((*container).succeeded):
		return corev1.PodSucceeded
	case all(func(c *container) bool { return c.succeeded() || c.failedForGood() }):
		return corev1.PodFailed
	}
	return corev1.PodRunning
}

// finish ends the pod, and what still runs in it.
func (l *life) finish(phase corev1.PodPhase, code int32, reason string, now time.Time) {
	l.end = phase
	for _, c := range l.containers {
		if c.status.State.Running != nil {
			c.exit(code, reason, "", now)
		}
	}
}

func (l *life) evict(now time.Time) {
	l.end = corev1.PodFailed
	l.evicted = true
	for _, c := range l.containers {
		c.vanish(now)
	}
}

func (l *life) has(f fault) bool {
	return slices.ContainsFunc(l.containers, func(c *container) bool { return c.fault == f })
}

func (l *life) with(roles ...role) []*container {
	return slices.DeleteFunc(slices.Clone(l.containers), func(c *container) bool { return !slices.Contains(roles, c.role) })
}
