package workload_test

import (
	"strings"
	"testing"
	"time"

	"github.com/openkruise/kruise-api/apps/pub"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

type (
	containers = []corev1.ContainerStatus
	conditions = []corev1.PodCondition
)

var (
	noon    = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	running = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	killed  = ended("OOMKilled", 137, "")
	done    = ended("Completed", 0, "")
)

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func ended(reason string, code int32, message string) corev1.ContainerState {
	end := &corev1.ContainerStateTerminated{Reason: reason, ExitCode: code, Message: message, StartedAt: metav1.NewTime(noon)}
	return corev1.ContainerState{Terminated: end}
}

// container takes its state, and then perhaps its last one.
func container(name string, restarts int32, states ...corev1.ContainerState) containers {
	states = append(states, corev1.ContainerState{})
	return containers{{Name: name, RestartCount: restarts, State: states[0], LastTerminationState: states[1]}}
}

// podWith has an init container called setup, and a sidecar called proxy.
func podWith(status corev1.PodStatus) *corev1.Pod {
	inits := []corev1.Container{{Name: "setup"}, {Name: "proxy", RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways)}}
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: corev1.PodSpec{InitContainers: inits}, Status: status}
}

func TestAnUnreadyPodIsExplainedByItsMostTellingCause(t *testing.T) {
	unready := conditions{{Type: corev1.PodReady, Status: corev1.ConditionFalse, Reason: "ContainersNotReady"}}
	inPlace := conditions{{Type: corev1.PodReady, Status: corev1.ConditionTrue}, {Type: pub.InPlaceUpdateReady, Status: corev1.ConditionFalse}}
	for want, status := range map[string]corev1.PodStatus{
		"":                                   {Conditions: conditions{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		"web not Ready (Pending)":            {Phase: corev1.PodPending},
		"web not Ready (ContainersNotReady)": {Conditions: unready},
		"web not Ready (CrashLoopBackOff)":   {Conditions: unready, ContainerStatuses: container("main", 0, waiting("CrashLoopBackOff", ""))},
		"web not Ready (Unschedulable: no node has room)": {
			Conditions: conditions{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable", Message: "no node has room"}},
		},
		"web not Ready (ErrImagePull): container setup: not found": {
			InitContainerStatuses: container("setup", 0, waiting("ErrImagePull", "not found")),
			ContainerStatuses:     container("main", 0, waiting("PodInitializing", "")),
		},
		`web not Ready (CreateContainerConfigError): container main: secret "db" not found`: {
			InitContainerStatuses: container("setup", 0, done),
			ContainerStatuses:     container("main", 0, waiting("CreateContainerConfigError", `secret "db" not found`)),
		},
		"web not Ready (OOMKilled): container main ended with OOMKilled, exit code 137": {ContainerStatuses: container("main", 0, killed)},
		"web not Ready (CrashLoopBackOff): container main ended with Error, exit code 2: panic: nil map goroutine 1": {
			ContainerStatuses: container("main", 1, waiting("CrashLoopBackOff", "10s"), ended("Error", 2, "panic: nil map\n\ngoroutine 1\n")),
		},
		"web not Ready (Error): container main ended with Error, exit code 1: " + strings.Repeat("x", 297) + "...": {
			ContainerStatuses: container("main", 0, ended("Error", 1, strings.Repeat("x", 4096))),
		},
		"web not Ready (ContainersNotReady): container main runs, but has not passed its readiness probe": {
			Phase: corev1.PodRunning, ContainerStatuses: container("main", 0, running),
		},
		"web not Ready (ContainersNotInitialized): init container setup has not finished": {
			Conditions:            conditions{{Type: corev1.PodReady, Reason: "ContainersNotInitialized"}},
			InitContainerStatuses: container("setup", 0, running), ContainerStatuses: container("main", 0, waiting("PodInitializing", "")),
		},
		"web not Ready (ReadinessGatesNotReady): lb is not True": {
			Conditions: conditions{{Type: corev1.PodReady, Reason: "ReadinessGatesNotReady", Message: "lb is not True"}},
		},
		"web not Ready (marked so from outside, as when its node is lost)": {Phase: corev1.PodRunning},
		"web not Ready (it is being updated in place)":                     {Conditions: inPlace},
		"web not Ready (ImagePullBackOff)": {
			Conditions: inPlace, ContainerStatuses: container("main", 0, waiting("ImagePullBackOff", ""), done),
		},
	} {
		if got := workload.WhyNotReady(podWith(status)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRestartsCountEachEndOnceAndKnowThoseThatWereImposed(t *testing.T) {
	rebooted, backOff := ended("Unknown", 255, ""), waiting("CrashLoopBackOff", "")
	for name, c := range map[string]struct {
		inits, mains containers
		disrupted    bool
		updated      time.Time
		count        int32
		imposed      bool
	}{
		"running":                   {inits: container("setup", 0, done), mains: container("main", 0, running)},
		"just ended":                {mains: container("main", 0, killed), count: 1},
		"ended well":                {mains: container("main", 0, done), count: 1},
		"running again":             {mains: container("main", 1, running, killed), count: 1},
		"backing off":               {mains: container("main", 1, backOff, killed), count: 2},
		"with no last state":        {mains: container("main", 4, running), count: 4},
		"a sidecar":                 {inits: container("proxy", 0, done), count: 1},
		"a failing init container":  {inits: container("setup", 2, backOff, ended("Error", 1, "")), count: 3},
		"one that got through":      {inits: container("setup", 1, done, ended("Error", 1, "")), count: 1},
		"one run after a reboot":    {inits: container("setup", 1, done), mains: container("main", 0, rebooted), count: 1, imposed: true},
		"running after a reboot":    {mains: container("main", 1, running, rebooted), count: 1, imposed: true},
		"lost by the kubelet":       {mains: container("main", 1, backOff, ended("ContainerStatusUnknown", 137, "")), count: 1, imposed: true},
		"being evicted":             {mains: container("main", 0, ended("Error", 143, "")), disrupted: true, count: 1, imposed: true},
		"updated in place":          {mains: container("main", 1, running, done), updated: noon.Add(time.Hour), count: 1, imposed: true},
		"crashed since that update": {mains: container("main", 2, running, killed), updated: noon, count: 2},
	} {
		pod := podWith(corev1.PodStatus{InitContainerStatuses: c.inits, ContainerStatuses: c.mains})
		if c.disrupted {
			pod.Status.Conditions = conditions{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}}
		}
		if !c.updated.IsZero() {
			pod.Annotations = map[string]string{pub.InPlaceUpdateStateKey: `{"updateTimestamp":"` + c.updated.Format(time.RFC3339) + `"}`}
		}
		if got := append(workload.Restarts(pod), workload.Restart{})[0]; got.Count != c.count || got.Imposed != c.imposed {
			t.Errorf("%s: got %+v, want a count of %d, imposed %t", name, got, c.count, c.imposed)
		}
	}
}

func TestAnImageThatIsBeingReplacedInPlaceMayYetStart(t *testing.T) {
	pod := podWith(corev1.PodStatus{ContainerStatuses: container("main", 0, waiting("InvalidImageName", ""))})
	before := workload.CannotStart(pod)
	pod.Annotations = map[string]string{pub.InPlaceUpdateStateKey: "{}"}
	if after := workload.CannotStart(pod); !before || after {
		t.Errorf("CannotStart is %t before the update, and %t after", before, after)
	}
}
