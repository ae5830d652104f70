package work

import (
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// layout is how a rollout is spread over a cluster's works. Each cluster has one work and one report, and this file
// says what they are called.
type layout struct {
	rollout v1alpha1.RolloutReference
	name    string
	// works and reports are by cluster.
	works   map[string]*sent
	reports map[string]*v1alpha1.ClusterRolloutStatus
}

type workKey struct{ cluster, resourceVersion string }

// readLayout reads only the works that have changed since the last pass.
func readLayout(observed Observed, memo *Memo) layout {
	rollout := observed.Rollout.Reference()
	l := layout{
		rollout: rollout,
		name:    rollout.WorkName(),
		works:   make(map[string]*sent, len(observed.Works)),
		reports: make(map[string]*v1alpha1.ClusterRolloutStatus, len(observed.Reports)),
	}
	for i := range observed.Works {
		if work := &observed.Works[i]; l.owns(work) {
			// A pointer into the list would keep all of it.
			l.works[work.Namespace] = remember(memo, workKey{work.Namespace, work.ResourceVersion}, func() *sent { return read(new(*work)) })
		}
	}
	for i := range observed.Reports {
		// A report is trusted for the cluster whose namespace it is in, since only that cluster can write there.
		if report := &observed.Reports[i]; report.Name == l.name {
			l.reports[report.Namespace] = report
		}
	}
	return l
}

func (l layout) owns(work *workv1.ManifestWork) bool { return work.Name == l.name }

// writes returns those that make a change to a cluster, in their order.
func (l layout) writes(cluster string, c change) []Write {
	if c.verb == "" {
		return nil
	}
	return []Write{{Verb: c.verb, Cluster: cluster, Name: l.name, rollout: l.rollout, was: l.works[cluster], record: c.record, spec: c.spec}}
}
