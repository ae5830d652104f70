package nodes

import (
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// fault is a word in an image's name, which says how its containers go wrong.
type fault string

const (
	healthy     fault = ""
	broken      fault = "broken"
	crashLoop   fault = "crashloop"
	crash       fault = "crash"
	oomKill     fault = "oomkill"
	evict       fault = "evict"
	unpullable  fault = "unpullable"
	needsConfig fault = "needs-config"
)

func faultOf(image string) fault {
	for _, f := range []fault{broken, crashLoop, crash, oomKill, evict, unpullable, needsConfig} {
		if strings.Contains(image, string(f)) {
			return f
		}
	}
	return healthy
}

// timing is what a pod's annotations say now. They may change while it runs.
type timing struct {
	readyAfter, failAfter, backOff, stopAfter time.Duration
}

// timingOf keeps the default for an annotation that it cannot read.
func timingOf(pod *corev1.Pod) (timing, error) {
	t := timing{failAfter: 10 * time.Second, backOff: 10 * time.Second}
	read := func(name string, into *time.Duration) error {
		key := "sandbox.fleetwave.io/" + name
		text, given := pod.Annotations[key]
		if !given {
			return nil
		}
		duration, err := time.ParseDuration(text)
		if err != nil || duration < 0 {
			return fmt.Errorf("annotation %s: %q is not a duration such as 3s", key, text)
		}
		*into = duration
		return nil
	}
	err := errors.Join(
		read("ready-after", &t.readyAfter), read("fail-after", &t.failAfter), read("back-off", &t.backOff), read("stop-after", &t.stopAfter))
	return t, err
}

// delay is the nth back-off, counted from 1. A kubelet's doubles from 10 s to 5 min.
func (t timing) delay(n int32) time.Duration {
	return t.backOff * time.Duration(min(1<<min(n-1, 5), 30))
}

// relist is how long a kubelet shows a failure before it shows what it does about it.
func (t timing) relist() time.Duration { return max(t.backOff/10, 100*time.Millisecond) }
