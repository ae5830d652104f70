package manifest

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

// eventsLast is how long a list of Events is reused, and how old a pod must be for one. The API server has no cache of them.
const eventsLast = time.Second

// The reasons of Events.
const (
	failedCreate = "FailedCreate"
	failed       = "Failed"
)

var (
	// repeatStatus are the warnings that add nothing to a pod's status.
	repeatStatus = []string{failed, "BackOff", "FailedScheduling", "InspectFailed", "ErrImageNeverPull"}
	disruptions  = []string{"Evicted", "Preempted"}
)

// Lack is what a kind knows of one revision's pods, beyond Known.
type Lack struct {
	// Gone are those that have ended, or are being deleted.
	Gone []*corev1.Pod
	// Refusal is why their controller cannot create one, if it says so.
	Refusal string
}

// NoteGone adds to Known.Evicted those of a role's pods that were.
func (v *View[P]) NoteGone(role workload.Role, pods ...*corev1.Pod) {
	for _, pod := range pods {
		if workload.Evicted(pod) {
			v.Known.Evicted = append(v.Known.Evicted, workload.Pod{Pod: pod, Role: role})
		}
	}
}

// Explain finds out why some of a role's pods are not available. What cannot be read is left out: a release does not
// wait for its own explanation.
func (v *View[P]) Explain(ctx context.Context, role workload.Role, lack Lack) {
	pods := v.Known.PodsOf(role)
	if pods.Ready >= pods.Size || pods.Cause != "" {
		return
	}
	unready := slices.DeleteFunc(slices.Clone(v.Known.Members), func(pod workload.Pod) bool { return pod.Role != role || pod.Ready })
	pods.NoRoom = slices.ContainsFunc(unready, func(pod workload.Pod) bool { return workload.Unschedulable(pod.Pod) })
	var causes []string
	var since time.Time
	if pods.Live < pods.Size && lack.Refusal != "" {
		pods.Refused = true
		pods.NoRoom = pods.NoRoom || v.withinQuotas(ctx)
		causes = append(causes, failedCreate+": "+workload.Quote(lack.Refusal))
	}
	if len(unready) > 0 {
		pod := unready[max(0, slices.IndexFunc(unready, func(pod workload.Pod) bool { return workload.Troubled(pod.Pod) }))]
		causes = append(causes, workload.WhyNotReady(pod.Pod), v.warning(ctx, pod.Pod))
		since = pod.CreationTimestamp.Add(-time.Minute)
	}
	pods.Cause = workload.Causes(append(causes, lastLoss(lack.Gone, since))...)
}

// lastLoss explains the last pod that was taken away, or that failed, since a time.
func lastLoss(gone []*corev1.Pod, since time.Time) (cause string) {
	for _, pod := range gone {
		at := pod.CreationTimestamp.Time
		for _, c := range pod.Status.Conditions {
			if c.LastTransitionTime.After(at) {
				at = c.LastTransitionTime.Time
			}
		}
		// A pod that is being deleted ends as Failed too.
		if (workload.Disrupted(pod) || pod.DeletionTimestamp == nil) && !at.Before(since) {
			cause = workload.WhyGone(pod)
			since = at
		}
	}
	return cause
}

// withinQuotas reports whether a refusal may be for want of room that one pod less would make: the namespace has a
// quota, and none is overdrawn. The refusal itself is only text.
func (v *View[P]) withinQuotas(ctx context.Context) bool {
	var quotas corev1.ResourceQuotaList
	if err := v.Live.List(ctx, &quotas, client.InNamespace(v.Release.Namespace)); err != nil {
		ctrllog.FromContext(ctx).Error(err, "Cannot list ResourceQuotas")
	}
	for _, quota := range quotas.Items {
		for name, hard := range quota.Status.Hard {
			if hard.Cmp(quota.Status.Used[name]) < 0 {
				return false
			}
		}
	}
	return len(quotas.Items) > 0
}

// warning returns what only Events tell of a pod, such as a probe's answer or a volume that cannot be mounted.
func (v *View[P]) warning(ctx context.Context, pod *corev1.Pod) string {
	if time.Since(pod.CreationTimestamp.Time) < eventsLast {
		return ""
	}
	var pullError, loss string
	for _, event := range v.eventsOf(ctx, "Pod", pod) {
		text := event.Reason + ": " + workload.Quote(event.Message)
		switch own := event.InvolvedObject.UID == pod.UID; {
		case !own && loss == "" && slices.Contains(disruptions, event.Reason):
			// A StatefulSet deletes such a pod at once, and gives the next its name.
			loss = "its predecessor was " + text
		case !own, event.Type != corev1.EventTypeWarning:
		case !slices.Contains(repeatStatus, event.Reason):
			return text
		case event.Reason == failed && len(text) > len(pullError):
			pullError = text
		}
	}
	// Older kubelets leave the error out of the status while they back off.
	if workload.WaitsFor(pod, workload.ImagePullBackOff) && len(pullError) > len(workload.WhyNotReady(pod)) {
		return pullError
	}
	return loss
}

// RefusalInEvents returns why the workload's controller has failed to create a pod since it last made one, or "".
func (v *View[P]) RefusalInEvents(ctx context.Context) string {
	for _, event := range v.eventsOf(ctx, v.GroupVersionKind().Kind, v.Object) {
		outdated := slices.ContainsFunc(v.Known.Members, func(pod workload.Pod) bool { return pod.CreationTimestamp.After(lastSeen(event)) })
		if event.Reason == failedCreate && event.InvolvedObject.UID == v.Object.GetUID() && !outdated {
			return event.Message
		}
	}
	return ""
}

// eventsOf returns the Events of an object and of its namesakes before it, the most recent first.
func (v *View[P]) eventsOf(ctx context.Context, kind string, object client.Object) []corev1.Event {
	key := object.GetUID()
	if known, ok := v.events.Get(key); ok {
		return known.([]corev1.Event)
	}
	var events corev1.EventList
	about := client.MatchingFields{"involvedObject.kind": kind, "involvedObject.name": object.GetName()}
	if err := v.Live.List(ctx, &events, client.InNamespace(object.GetNamespace()), about); err != nil {
		ctrllog.FromContext(ctx).Error(err, "Cannot list Events", "kind", kind, "name", object.GetName())
	}
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return lastSeen(b).Compare(lastSeen(a)) })
	v.events.Add(key, events.Items, eventsLast)
	return events.Items
}

// lastSeen reads both generations of the Events API.
func lastSeen(event corev1.Event) time.Time {
	switch {
	case event.Series != nil:
		return event.Series.LastObservedTime.Time
	case !event.LastTimestamp.IsZero():
		return event.LastTimestamp.Time
	default:
		return event.EventTime.Time
	}
}
