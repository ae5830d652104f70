package release_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// cluster is a model whose pods are objects, with statuses as a kubelet writes them.
type cluster struct {
	*model
	live []*pod
	made int
	// failed are the pods that a kubelet has evicted. With deletesFailed, only the watch has seen them.
	failed        []*pod
	deletesFailed bool
	// startup is how long a container takes to become ready.
	startup time.Duration
	// lifetimes has how long the containers of a template run, once ready. The others run for ever.
	lifetimes map[string]time.Duration
	// quota is the most pods that may exist, or 0 for no limit.
	quota int
	// away is true while no agent runs.
	away bool
	// fewestReady and mostOf are the extremes since the last release began.
	fewestReady int32
	mostOf      map[string]int32
}

type pod struct {
	*corev1.Pod
	template string
	// readyAt is when its container is or was due to be ready, and startAt when a dead one is to start.
	readyAt, startAt time.Time
}

func (p *pod) main() *corev1.ContainerStatus { return &p.Status.ContainerStatuses[0] }

func (p *pod) ready() bool { return workload.IsReady(p.Pod) }

func (p *pod) setReady(status corev1.ConditionStatus, now time.Time) {
	if c := &p.Status.Conditions[0]; c.Status != status {
		c.Status = status
		c.LastTransitionTime = metav1.NewTime(now)
	}
}

// newCluster has run v1 for an hour.
func newCluster(m *model) *cluster {
	c := &cluster{model: m, lifetimes: map[string]time.Duration{}, mostOf: map[string]int32{}}
	m.amend = c.observe
	m.strides = true
	c.run(1)
	*c.now = c.now.Add(time.Hour)
	return c
}

// watchingFirstPod has ten pods, and pauses for a minute after the first.
func watchingFirstPod() *cluster {
	c := newCluster(tenPods())
	c.plan().RolloutBatches[0].Pause = &metav1.Duration{Duration: time.Minute}
	return c
}

func (c *cluster) release(template string) {
	c.fewestReady = c.size
	c.mostOf = map[string]int32{}
	c.submit(template)
	c.run(1)
}

func (c *cluster) of(template string) []*pod {
	return slices.DeleteFunc(slices.Clone(c.live), func(p *pod) bool { return p.template != template })
}

func (c *cluster) roleOf(p *pod) workload.Role {
	switch p.template {
	case c.stable():
		return workload.Stable
	case c.desired():
		return workload.Updated
	default:
		return workload.Superseded
	}
}

func (c *cluster) observe(f *release.Facts) {
	f.Members = nil
	f.RevisionLabel = "revision"
	f.Pods.Stable.Live = 0
	f.Pods.Updated.Live = 0
	f.Pods.Superseded.Live = 0
	for _, p := range c.failed {
		f.SeenEvicted = append(f.SeenEvicted, p.Pod)
		if !c.deletesFailed {
			f.Evicted = append(f.Evicted, workload.Pod{Pod: p.Pod, Role: c.roleOf(p)})
		}
	}
	for _, p := range c.live {
		role := c.roleOf(p)
		f.Members = append(f.Members, workload.Pod{Pod: p.Pod, Role: role, Ready: p.ready()})
		pods := f.PodsOf(role)
		pods.Live++
		pods.Cause = cmp.Or(pods.Cause, workload.WhyNotReady(p.Pod))
	}
	for _, pods := range []*workload.Pods{&f.Pods.Stable, &f.Pods.Updated} {
		pods.Refused = pods.Live < pods.Size && c.quota > 0 && len(c.live) >= c.quota
		pods.NoRoom = pods.Refused
	}
}

func (c *cluster) create(template string) {
	c.made++
	name, now := fmt.Sprint(template, "-", c.made), metav1.NewTime(*c.now)
	p := &pod{template: template, Pod: &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: now, Labels: map[string]string{"revision": template}},
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning, StartTime: &now, ContainerStatuses: []corev1.ContainerStatus{{Name: "main"}},
			Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: now}},
		},
	}}
	c.live = append(c.live, p)
	c.startContainer(p)
}

func (c *cluster) startContainer(p *pod) {
	p.main().State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(*c.now)}}
	p.readyAt = c.now.Add(c.startup)
}

func (c *cluster) evict(gone *pod) {
	c.live = slices.DeleteFunc(c.live, func(p *pod) bool { return p == gone })
	c.count()
}

// crash ends a pod's container. The first restart is at once, and the later ones are backed off.
func (c *cluster) crash(p *pod) {
	main := p.main()
	main.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
		Reason: "OOMKilled", ExitCode: 137, StartedAt: main.State.Running.StartedAt, FinishedAt: metav1.NewTime(*c.now),
	}
	p.setReady(corev1.ConditionFalse, *c.now)
	if main.RestartCount == 0 {
		main.RestartCount++
		c.startContainer(p)
		return
	}
	main.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: workload.CrashLoopBackOff}}
	p.startAt = c.now.Add(5 * time.Second << min(main.RestartCount, 6))
}

// blip restarts pods so fast that no status shows them unready.
func blip(pods ...*pod) {
	for _, p := range pods {
		p.main().RestartCount++
	}
}

// tend is one pass of the workload's controller and of the kubelets.
func (c *cluster) tend() {
	for _, template := range c.templates() {
		pods := c.of(template)
		slices.SortStableFunc(pods, func(a, b *pod) int { return a.readyAt.Compare(b.readyAt) })
		for _, p := range pods[min(len(pods), int(c.sets[template].size)):] {
			c.evict(p)
		}
	}
	for _, template := range c.templates() {
		for len(c.of(template)) < int(c.sets[template].size) && (c.quota == 0 || len(c.live) < c.quota) {
			c.create(template)
		}
	}
	for _, p := range c.live {
		if main := p.main(); main.State.Waiting != nil && main.State.Waiting.Reason == workload.CrashLoopBackOff && !c.now.Before(p.startAt) {
			main.RestartCount++
			c.startContainer(p)
		}
		if p.main().State.Running == nil || c.now.Before(p.readyAt) || p.template == "broken" {
			continue
		}
		p.setReady(corev1.ConditionTrue, *c.now)
		if lifetime, dies := c.lifetimes[p.template]; dies && !c.now.Before(p.readyAt.Add(lifetime)) {
			c.crash(p)
		}
	}
	c.count()
}

// turnUnready fails a pod's readiness probe for a while.
func (c *cluster) turnUnready(p *pod, d time.Duration) {
	p.setReady(corev1.ConditionFalse, *c.now)
	p.readyAt = c.now.Add(d)
}

func (c *cluster) count() {
	var ready int32
	for template, s := range c.sets {
		pods := c.of(template)
		c.mostOf[template] = max(c.mostOf[template], int32(len(pods)))
		s.ready = min(s.size, int32(len(slices.DeleteFunc(pods, func(p *pod) bool { return !p.ready() }))))
		ready += s.ready
	}
	c.fewestReady = min(c.fewestReady, ready)
}

// run lets seconds pass.
func (c *cluster) run(seconds int) {
	for range seconds {
		for busy, turns := true, 0; busy && turns < 50; turns++ {
			c.tend()
			busy = !c.away && c.reconcile()
		}
		*c.now = c.now.Add(time.Second)
	}
}

// reconcile reports whether the agent has changed anything.
func (c *cluster) reconcile() bool {
	pods, held := c.pods(), c.held
	next := c.decide()
	c.carryOut(next)
	for _, patch := range next.Labels {
		maps.Copy(patch.Pod.Labels, patch.Labels)
	}
	return next.Advanced || len(next.Labels) > 0 || held != c.held || !maps.Equal(pods, c.pods())
}

// runToEnd gives the release some seconds to end, and calls each before every one. It returns how many it took.
func (c *cluster) runToEnd(seconds int, each func(second int)) int {
	for second := range seconds {
		if state := c.br.Status.RollingState; state == v1alpha1.RolloutSucceed || state == v1alpha1.RolloutFailed {
			return second
		}
		if each != nil {
			each(second)
		}
		c.run(1)
	}
	return seconds
}
