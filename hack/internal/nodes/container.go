package nodes

import (
	"fmt"
	"time"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The reasons for which a container waits.
const (
	containerCreating = "ContainerCreating"
	podInitializing   = "PodInitializing"
	crashLoopBackOff  = "CrashLoopBackOff"
	errImagePull      = "ErrImagePull"
	imagePullBackOff  = "ImagePullBackOff"
	invalidImageName  = "InvalidImageName"
	configError       = "CreateContainerConfigError"
)

// configPoll is how often a missing Secret or ConfigMap is looked for again.
const configPoll = 500 * time.Millisecond

type role int

const (
	regular role = iota
	initializer
	sidecar
)

type container struct {
	pod    *life
	spec   corev1.Container
	role   role
	fault  fault
	status corev1.ContainerStatus
	// since is when it entered its state.
	since time.Time
	pulls int32
	// lacks says what its environment names in vain.
	lacks string
}

// step is a change of state, and how long after the last one it is due.
type step struct {
	after time.Duration
	take  func(t timing, now time.Time)
}

// next returns nil for a container that stays as it is.
func (c *container) next(t timing) *step {
	switch state := c.status.State; {
	case state.Running != nil:
		return c.whileRunning(t)
	case state.Terminated != nil && !c.restarts():
		return nil
	case state.Terminated != nil && c.status.RestartCount == 0:
		// The first restart has no back-off.
		return &step{t.relist(), c.start}
	case state.Terminated != nil:
		return &step{t.relist(), c.backOff}
	case state.Waiting.Reason == crashLoopBackOff:
		return &step{t.delay(c.status.RestartCount) - t.relist(), c.start}
	case state.Waiting.Reason == errImagePull:
		return &step{t.relist(), c.backOffPull}
	case state.Waiting.Reason == imagePullBackOff:
		return &step{t.delay(c.pulls) - t.relist(), c.create}
	case state.Waiting.Reason == configError:
		return &step{configPoll, c.create}
	case state.Waiting.Reason == invalidImageName:
		return nil
	}
	return &step{0, c.create}
}

func (c *container) whileRunning(t timing) *step {
	dies := c.fault == crash || c.fault == oomKill
	warming := !c.status.Ready && c.fault != broken && c.role != initializer
	switch {
	case warming && (!dies || t.readyAfter < t.failAfter):
		return &step{t.readyAfter, func(timing, time.Time) { c.status.Ready = true }}
	case dies:
		return &step{t.failAfter, c.die}
	case c.pod.job && c.role == regular && c.status.Ready && c.fault != evict:
		return &step{0, func(_ timing, now time.Time) { c.exit(0, "Completed", "", now) }}
	}
	return nil
}

// create takes a container as far towards its first start as it gets.
func (c *container) create(t timing, now time.Time) {
	switch _, err := reference.ParseNormalizedNamed(c.spec.Image); {
	case err != nil:
		why := fmt.Sprintf("Failed to apply default image tag %[1]q: couldn't parse image name %[1]q: %v", c.spec.Image, err)
		c.wait(invalidImageName, why, now)
	case c.fault == unpullable:
		c.pulls++
		c.wait(errImagePull, c.pullError(), now)
	case c.lacks != "":
		c.wait(configError, c.lacks, now)
	default:
		c.start(t, now)
	}
}

func (c *container) pullError() string {
	return fmt.Sprintf("rpc error: code = NotFound desc = failed to pull and unpack image %[1]q: "+
		"failed to resolve reference %[1]q: %[1]s: not found", c.spec.Image)
}

func (c *container) backOffPull(_ timing, now time.Time) {
	c.wait(imagePullBackOff, fmt.Sprintf("Back-off pulling image %q: %s: %s", c.spec.Image, errImagePull, c.pullError()), now)
}

// start is the only step that counts a restart: a container that has died and waits still has its old count.
func (c *container) start(t timing, now time.Time) {
	if c.hasRun() {
		c.status.RestartCount++
	}
	c.enter(corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(now)}}, now)
	c.status.ImageID = c.spec.Image
	c.status.ContainerID = fmt.Sprintf("sandbox://%s-%s-%d", c.pod.uid, c.spec.Name, c.status.RestartCount)
	switch {
	case c.fault == crashLoop:
		c.exit(1, "Error", "cannot open /etc/app/config.yaml: no such file or directory", now)
	case c.role == initializer && c.fault != crash && c.fault != oomKill:
		c.exit(0, "Completed", "", now)
		c.status.Ready = c.fault != broken
	default:
		c.status.Ready = t.readyAfter == 0 && c.fault != broken && c.role != initializer
	}
}

func (c *container) die(t timing, now time.Time) {
	if c.fault == oomKill {
		c.exit(137, "OOMKilled", "", now)
	} else {
		c.exit(1, "Error", "panic: assignment to entry in nil map", now)
	}
	if t.backOff == 0 && c.restarts() {
		c.start(t, now)
	}
}

func (c *container) backOff(t timing, now time.Time) {
	c.wait(crashLoopBackOff,
		fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", t.delay(c.status.RestartCount), c.spec.Name, c.pod.title), now)
}

func (c *container) exit(code int32, reason, message string, now time.Time) {
	c.enter(corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: reason, Message: message, ContainerID: c.status.ContainerID,
		StartedAt: metav1.NewTime(c.since), FinishedAt: metav1.NewTime(now),
	}}, now)
}

// vanish gives the status of a container that was removed before its kubelet saw it exit, as an evicted one often is.
// That counts a restart, though there was none.
func (c *container) vanish(now time.Time) {
	lost := func(message string) corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "The container could not be located when the pod was " + message,
		}}
	}
	if c.status.State.Running != nil {
		c.status.LastTerminationState = lost("deleted.  The container used to be Running")
		c.status.RestartCount++
	}
	if c.status.State.Terminated == nil {
		c.enter(lost("terminated"), now)
	}
}

func (c *container) wait(reason, message string, now time.Time) {
	c.enter(corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}, now)
}

func (c *container) enter(state corev1.ContainerState, now time.Time) {
	if c.status.State.Terminated != nil {
		c.status.LastTerminationState = c.status.State
	}
	c.status.State = state
	c.status.Ready = false
	c.status.Started = new(state.Running != nil)
	c.since = now
}

func (c *container) hasRun() bool { return c.status.ContainerID != "" }

func (c *container) succeeded() bool {
	return c.status.State.Terminated != nil && c.status.State.Terminated.ExitCode == 0
}

func (c *container) failedForGood() bool {
	return c.status.State.Terminated != nil && !c.succeeded() && !c.restarts()
}

// restarts says whether a container that has exited is started again.
func (c *container) restarts() bool {
	return c.role == sidecar || !c.succeeded() && c.pod.restartPolicy != corev1.RestartPolicyNever
}

// holdsUp says whether the containers after it in the pod have to wait.
func (c *container) holdsUp() bool {
	return c.role == initializer && !c.succeeded() || c.role == sidecar && c.status.State.Running == nil
}
