// Package live says what a workload runs and how it is, whatever became of its release.
package live

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// startTime is how long a pod that a scale-up or an eviction has brought may take before it is missed. It spares most such
// pods a report, and still lets one that never starts show within a minute.
const startTime = 30 * time.Second

// The API's limits.
const (
	maxEntries = 8
	maxImages  = 32
	maxText    = 512
)

// Look is one observation of a fleet's workload.
type Look struct {
	Spec   *v1alpha1.BatchReleaseSpec
	Status *v1alpha1.BatchReleaseStatus
	// Before is what the last look gave, or nil.
	Before   *v1alpha1.LiveWorkload
	Workload *workload.Facts
	// Refused is the error of the last action, if it failed.
	Refused string
	Clock   *timer.Clock
}

// Live does not change while pods come and go in good order, so that an autoscaler causes no write.
func (l Look) Live() *v1alpha1.LiveWorkload {
	live := l.health()
	live.Message = condition.Shorten(live.Message, maxText)
	if !l.Workload.Missing {
		live.Pods = l.running()
	}
	return &live
}

// Unread is for a workload that cannot be read. It keeps the pods of the last look, and is nil if there has been none.
func Unread(before *v1alpha1.LiveWorkload, why string) *v1alpha1.LiveWorkload {
	if before == nil {
		return nil
	}
	message := condition.Shorten("fleetwave-agent cannot read it: "+why, maxText)
	return &v1alpha1.LiveWorkload{Health: v1alpha1.HealthUnknown, Message: message, Pods: before.Pods}
}

func (l Look) health() v1alpha1.LiveWorkload {
	f, state := l.Workload, l.Status.RollingState
	switch {
	case f.Missing:
		return v1alpha1.LiveWorkload{Health: v1alpha1.HealthDrifted, Message: "it does not exist"}
	case state != v1alpha1.RolloutSucceed && state != v1alpha1.RolloutFailed:
		return v1alpha1.LiveWorkload{Health: v1alpha1.HealthUnknown}
	}
	all := workload.Pods{
		Available: f.Pods.Stable.Available + f.Pods.Updated.Available + f.Pods.Superseded.Available,
		Cause:     cmp.Or(f.Pods.Stable.Cause, f.Pods.Updated.Cause, f.Pods.Superseded.Cause),
	}
	if l.lacksPods(all.Available) {
		return v1alpha1.LiveWorkload{
			Health: v1alpha1.HealthDegraded, Message: pods.Readiness(all, f.Size, "pods"), Replicas: f.Size, ReadyReplicas: all.Available,
		}
	}
	if cause := l.drift(); cause != "" {
		return v1alpha1.LiveWorkload{Health: v1alpha1.HealthDrifted, Message: cause}
	}
	return v1alpha1.LiveWorkload{Health: v1alpha1.HealthHealthy}
}

// lacksPods allows as many unready pods as the plan's last batch does.
func (l Look) lacksPods(available int32) bool {
	f := l.Workload
	batches := batch.Sizes(l.Spec.RolloutPlan, f.Size)
	last := batches[len(batches)-1]
	if last.Passes(f.Size, available) {
		return false
	}
	stable := pods.Of(f, workload.Stable)
	// A lone pod cannot be replaced without a gap.
	down := available == 0 && f.Size > 1
	mixed := f.Pods.Updated.Live+f.Pods.Superseded.Live > 0
	turnover := pods.Turnover{Cohort: stable, Newest: l.Status.NewestReadyPodTime, Patience: startTime, Clock: l.Clock}
	return down || mixed || stable.Refused || turnover.Lapsed(last)
}

// drift says why a change that something else has made stays. One that the agent is about to undo does not count.
func (l Look) drift() string {
	switch f := l.Workload; {
	case l.Status.Stable == nil || f.Held || f.Stable.Applied:
		return ""
	case condition.Current(l.Status.Conditions).Reason == v1alpha1.ReasonConflict:
		return "something else keeps changing it, so it is no longer put back"
	case l.Refused != "":
		return "it was changed, and cannot be put back: " + l.Refused
	default:
		return ""
	}
}

func (l Look) running() []v1alpha1.LivePods {
	var found []v1alpha1.LivePods
	for _, pod := range l.Workload.Members {
		images := imagesOf(pod)
		found = append(found, v1alpha1.LivePods{RevisionName: l.revisionOf(pod.Role, images), Images: images})
	}
	if len(found) == 0 {
		return []v1alpha1.LivePods{{RevisionName: l.stableRevision()}}
	}
	compare := func(a, b v1alpha1.LivePods) int {
		return cmp.Or(cmp.Compare(a.RevisionName, b.RevisionName), slices.Compare(a.Images, b.Images))
	}
	slices.SortFunc(found, compare)
	found = slices.CompactFunc(found, func(a, b v1alpha1.LivePods) bool { return compare(a, b) == 0 })
	return slices.Clone(found[:min(len(found), maxEntries)])
}

func imagesOf(pod workload.Pod) []string {
	var images []string
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		images = append(images, condition.Shorten(container.Image, maxText))
	}
	slices.Sort(images)
	images = slices.Compact(images)
	return images[:min(len(images), maxImages)]
}

func (l Look) revisionOf(role workload.Role, images []string) string {
	stable, desired := l.stableRevision(), l.Spec.Fleet.RevisionName
	switch {
	case role == workload.Stable:
		return stable
	case role == workload.Updated:
		return desired
	case l.Before == nil:
		return ""
	}
	// Only the last look knows which abandoned attempt has brought a pod.
	for _, known := range l.Before.Pods {
		if known.RevisionName != stable && known.RevisionName != desired && slices.Equal(known.Images, images) {
			return known.RevisionName
		}
	}
	return ""
}

// stableRevision is "" for the pods that ran before the workload was taken over, unless the release would leave them as they are.
func (l Look) stableRevision() string {
	switch stable := l.Status.Stable; {
	case stable != nil && stable.RevisionName != "":
		return stable.RevisionName
	case !l.Workload.ChangesPods && l.Workload.Invalid == "":
		return l.Spec.Fleet.RevisionName
	default:
		return ""
	}
}
