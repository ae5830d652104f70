// Package pods judges and counts a workload's pods: whether a batch has those that it needs, and how many of each revision
// the next move asks for, within the floor, the ceiling and what the traffic permits.
package pods

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

// Cohort is the pods of one role.
type Cohort struct {
	workload.Pods
	Role workload.Role
	// all are the workload's live pods, of every role.
	all []workload.Pod
}

// Of returns a role's pods.
func Of(f *workload.Facts, role workload.Role) Cohort {
	return Cohort{Pods: *f.PodsOf(role), Role: role, all: f.Members}
}

// Updated returns the pods that have the desired template. Where that is the stable one too, they are the stable pods.
func Updated(f *workload.Facts) Cohort {
	if f.ChangesPods || f.Invalid != "" {
		return Of(f, workload.Updated)
	}
	return Of(f, workload.Stable)
}

// Objects returns the live pods, in the order in which the workload replaces them.
func (c Cohort) Objects() []*corev1.Pod {
	var objects []*corev1.Pod
	for _, pod := range c.all {
		if pod.Role == c.Role {
			objects = append(objects, pod.Pod)
		}
	}
	return objects
}

// Hopeless returns a pod that will never start, or nil.
func (c Cohort) Hopeless() *corev1.Pod {
	objects := c.Objects()
	if i := slices.IndexFunc(objects, workload.CannotStart); i >= 0 {
		return objects[i]
	}
	return nil
}

// Newest returns when the newest Ready pod was made, if all are available and that is later than what is known.
func (c Cohort) Newest(known *metav1.Time) *metav1.Time {
	if c.Available < c.Live {
		return known
	}
	for _, pod := range c.all {
		if pod.Role == c.Role && pod.Ready && madeAfter(pod, known) {
			known = pod.CreationTimestamp.DeepCopy()
		}
	}
	return known
}

func madeAfter(pod workload.Pod, t *metav1.Time) bool {
	return !pod.CreationTimestamp.IsZero() && (t == nil || t.Before(&pod.CreationTimestamp))
}

// Readiness words how many of the wanted pods are available, and why others are not.
func Readiness(have workload.Pods, wanted int32, noun string) string {
	message := fmt.Sprintf("%d of %d %s ready", min(have.Available, wanted), wanted, noun)
	if have.Available < wanted && have.Cause != "" {
		message += "; " + have.Cause
	}
	return message
}
