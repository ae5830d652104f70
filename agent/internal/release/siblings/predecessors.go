package siblings

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Predecessor is an entry of spec.after as it was found: a Job, the release of a workload, or neither.
type Predecessor struct {
	v1alpha1.Predecessor
	Job     *batchv1.Job
	Release *v1alpha1.BatchRelease
}

// Awaited is a predecessor that has not succeeded.
type Awaited struct {
	Predecessor Predecessor
	// Failed is true if it never will, and Cause then says why.
	Failed bool
	Cause  string
}

// FirstAwaited returns the first predecessor that has not succeeded, or nil. The attempt is that of the release which comes after
// them, or nil with no hub.
func FirstAwaited(predecessors []Predecessor, own *v1alpha1.Attempt) *Awaited {
	for _, p := range predecessors {
		if p.succeeded(own) {
			continue
		}
		cause, failed := p.failure(own)
		return &Awaited{Predecessor: p, Failed: failed, Cause: cause}
	}
	return nil
}

func (p Predecessor) succeeded(own *v1alpha1.Attempt) bool {
	switch {
	case p.Release == nil:
		return p.jobCondition(batchv1.JobComplete) != nil && p.jobCondition(batchv1.JobFailed) == nil
	case own != nil:
		// Siblings succeed only together, so passing its batches is as far as one can come.
		return ptr.Equal(p.Release.Status.Attempt, own) && milestoneOf(&p.Release.Status) >= ThroughBatches
	default:
		return p.isCurrent() && p.Release.Status.RollingState == v1alpha1.RolloutSucceed
	}
}

// failure leaves out that of a release in a fleet, which fails the others as their sibling.
func (p Predecessor) failure(own *v1alpha1.Attempt) (cause string, failed bool) {
	if c := p.jobCondition(batchv1.JobFailed); c != nil {
		return c.Reason + ": " + c.Message, true
	}
	if own == nil && p.Release != nil && p.isCurrent() && p.Release.Status.Failure != nil {
		return p.Release.Status.Failure.Message, true
	}
	return "", false
}

// isCurrent reports whether the release's status is about its present manifest.
func (p Predecessor) isCurrent() bool {
	return p.Release.Status.ManifestHash == attempt.ManifestHash(p.Release)
}

// jobCondition returns nil unless there is a Job of which that is true.
func (p Predecessor) jobCondition(conditionType batchv1.JobConditionType) *batchv1.JobCondition {
	if p.Job == nil {
		return nil
	}
	for i, c := range p.Job.Status.Conditions {
		if c.Type == conditionType && c.Status == corev1.ConditionTrue {
			return &p.Job.Status.Conditions[i]
		}
	}
	return nil
}
