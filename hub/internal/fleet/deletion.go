package fleet

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
)

// SuspendedAtDeletion returns the clusters whose releases a stop switch pauses, and the status that counts them. It is for a
// rollout that is being deleted, and so gets no Plan, though its works may stay for days.
func SuspendedAtDeletion(facts Facts) (sets.Set[string], *v1alpha1.ChangeControlStatus) {
	a := &attempt{RevisionAttempt: facts.Rollout.Status.RevisionAttempt, glass: BrokenGlass(facts.Rollout)}
	finished := dispatchset.Parse(facts.Rollout.Status.FinishedDispatches)
	suspended := sets.New[string]()
	var bound members
	for name, class := range classesOf(facts) {
		m := &member{Cluster: facts.Clusters[name], control: control{class: class}}
		if m.Record == nil {
			continue
		}
		m.record = new(*m.Record)
		m.finished = m.Record.Failure == "" && finished.Contains(m.Record.Dispatch)
		m.stoppedBy = switchesOn(a, m)
		m.record.Suspended = m.mustSuspend()
		if m.record.Suspended {
			suspended.Insert(name)
		}
		bound = append(bound, m)
	}
	return suspended, changeControlOf(bound, time.Time{})
}
