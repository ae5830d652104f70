package release

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// predecessorPoll stands in for a watch, which would cache every Job of the cluster.
const predecessorPoll = 500 * time.Millisecond

// Predecessor is an entry of spec.after as it was found: a Job, the release of a workload, or neither.
type Predecessor struct {
	v1alpha1.Predecessor
	Job     *batchv1.Job
	Release *v1alpha1.BatchRelease
}

// predecessorsPass reports whether all of them have succeeded. Otherwise it says what it waits for, or fails the release.
func (m *machine) predecessorsPass() bool {
	for _, p := range m.facts.Predecessors {
		succeeded, failure := m.judge(p)
		switch {
		case succeeded:
			continue
		case failure != "":
			m.fail(v1alpha1.ReasonPredecessorFailed, fmt.Sprintf("%s failed: %s", p.Predecessor, failure))
			return false
		case p.Release != nil:
			// It has a deadline of its own.
			m.stopDeadline()
		}
		waiting := fmt.Sprintf("waiting for %s to succeed", p.Predecessor)
		if p.Job == nil && p.Release == nil {
			waiting += "; it does not exist, or is not released"
		}
		if m.reached(m.now.Add(predecessorPoll)); m.overdue() {
			m.fail(v1alpha1.ReasonProgressDeadlineExceeded, fmt.Sprintf("no progress for %s: %s", m.deadline(), waiting))
		} else {
			m.progressing(waiting)
		}
		return false
	}
	return true
}

func (m *machine) judge(p Predecessor) (succeeded bool, failure string) {
	for _, c := range ptr.Deref(p.Job, batchv1.Job{}).Status.Conditions {
		if c.Status == corev1.ConditionTrue && c.Type == batchv1.JobFailed {
			return false, c.Reason + ": " + c.Message
		}
		succeeded = succeeded || c.Status == corev1.ConditionTrue && c.Type == batchv1.JobComplete
	}
	switch other := p.Release; {
	case other == nil:
		return succeeded, ""
	case m.release.Spec.Fleet != nil:
		// Siblings succeed only together, so passing its batches is as far as one can come.
		return ptr.Equal(other.Status.Attempt, m.Status.Attempt) && milestoneOf(other.Status) >= throughBatches, ""
	case other.Status.ManifestHash != ManifestHash(other):
		return false, ""
	default:
		return other.Status.RollingState == v1alpha1.RolloutSucceed, ptr.Deref(other.Status.Failure, v1alpha1.ReleaseFailure{}).Message
	}
}
