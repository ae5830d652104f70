package promise

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// pruneGrace is how long a workload that only the withdrawn revision had may outlast the rollback.
const pruneGrace = 10 * time.Second

// version is an image in one workload.
type version struct {
	Workload
	image string
}

// past is what a rollback is judged by. The withdrawn versions are those tried and not trusted.
type past struct {
	status v1alpha1.FleetRolloutStatus
	// concluded is when the status got its outcome.
	concluded time.Time
	// completed is the last attempt that the fleet completed, and latest the last that any cluster was sent.
	completed, latest int64
	// tried were sent since the fleet last completed, and trusted may be a cluster's baseline.
	tried, trusted sets.Set[version]
}

func newPast() past { return past{tried: sets.New[version](), trusted: sets.New[version]()} }

func (p *past) noteSent(d *dispatch) {
	p.latest = max(p.latest, d.Attempt.Number)
	for name, image := range d.images {
		switch {
		case d.Rollback:
		case d.Install || d.Attempt.Number <= p.completed:
			p.trusted.Insert(version{name, image})
		default:
			p.tried.Insert(version{name, image})
		}
	}
}

func (w *Watcher) noteRollout(object *v1alpha1.FleetRollout, e event) {
	r := w.rollout(object.Reference())
	if object.Status.Outcome != r.past.status.Outcome {
		r.past.concluded = e.seen
	}
	r.stages = object.Spec.PlacementRefs
	r.past.status = object.Status
	if e.deleted {
		r.past = newPast()
		return
	}
	// A revision does not become the baseline while it is being taken back.
	withdrawing := slices.Contains([]v1alpha1.RollbackCause{v1alpha1.RollbackOnFailure, v1alpha1.RollbackOnAbort}, object.Status.RollbackCause)
	if done := object.Status.Completed; done != nil && done.Attempt.Number > r.past.completed && !withdrawing {
		r.complete(done.Attempt.Number)
	}
	w.checkRolledBack(r, e.seen)
}

func (r *rollout) complete(attempt int64) {
	r.past.completed = attempt
	r.past.tried.Clear()
	for cluster, d := range r.sent {
		for old := range r.past.trusted {
			if old.Cluster == cluster && d.healthy && d.Failure == "" {
				r.past.trusted.Delete(old)
			}
		}
		for name, image := range d.images {
			r.past.trusted.Insert(version{name, image})
		}
	}
}

func (w *Watcher) checkRollbacks(now time.Time) {
	for _, r := range w.rollouts {
		w.checkRolledBack(r, now)
	}
}

// checkRolledBack reports each withdrawn version once. A status from a backup is older than the works, and is not judged.
func (w *Watcher) checkRolledBack(r *rollout, now time.Time) {
	status := r.past.status
	if status.Outcome != v1alpha1.OutcomeRolledBack || status.Attempt.Number < r.past.latest {
		return
	}
	for v := range r.past.tried.Difference(r.past.trusted) {
		d := r.sent[v.Cluster]
		pruning := (d == nil || d.images[v.Workload] == "") && now.Sub(r.past.concluded) < pruneGrace
		if live := w.workload(v.Workload).census().Live[v.image]; live > 0 && !pruning && !excepted(status, v.Cluster) {
			w.breach(v.subject(), "%s: %d pods of %s, though the status says RolledBack and does not name the cluster", v.Workload, live, v.image)
			r.past.tried.Delete(v)
		}
	}
}

func excepted(status v1alpha1.FleetRolloutStatus, cluster string) bool {
	return status.NotRolledBack != nil &&
		slices.ContainsFunc(status.NotRolledBack.Clusters, func(c v1alpha1.RollbackException) bool { return c.Name == cluster })
}
