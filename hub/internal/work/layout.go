package work

import (
	"cmp"
	"maps"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/part"
)

// layout is how a rollout is spread over a cluster's works. Each cluster has one report, and one work or several that are
// read as one. This file says what they are called.
type layout struct {
	rollout v1alpha1.RolloutReference
	name    string
	// These are by cluster. remnants are the parts of one that has lost its first, and with it the record.
	works, remnants map[string]*sent
	reports         map[string]*v1alpha1.ClusterRolloutStatus
}

type workKey struct{ cluster, resourceVersion string }

// readLayout reads only the works that have changed since the last pass.
func readLayout(observed Observed, memo *Memo) layout {
	rollout := observed.Rollout.Reference()
	l := layout{
		rollout:  rollout,
		name:     rollout.WorkName(),
		works:    make(map[string]*sent, len(observed.Works)),
		remnants: map[string]*sent{},
		reports:  make(map[string]*v1alpha1.ClusterRolloutStatus, len(observed.Reports)),
	}
	others := map[string]part.Set{}
	for i := range observed.Works {
		switch work := &observed.Works[i]; {
		case work.Name == l.name:
			// A pointer into the list would keep all of it.
			first := remember(memo, workKey{work.Namespace, work.ResourceVersion}, func() *sent { return read(new(*work)) })
			l.works[work.Namespace] = first
			if first.state.Parts.Layout != "" && others[work.Namespace] == nil {
				others[work.Namespace] = part.Set{}
			}
		case l.owns(work):
			_, number := v1alpha1.SplitPartName(work.Name)
			others[work.Namespace] = append(others[work.Namespace], &part.Part{Number: number, Work: work})
		}
	}
	for cluster, parts := range others {
		if first := l.works[cluster]; first != nil {
			l.works[cluster] = readParts(first, parts, memo)
		} else {
			l.remnants[cluster] = readParts(nil, parts, memo)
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

func (l layout) owns(work *workv1.ManifestWork) bool {
	first, _ := v1alpha1.SplitPartName(work.Name)
	return first == l.name
}

// everyWork has the remnants too.
func (l layout) everyWork() map[string]*sent {
	if len(l.remnants) == 0 {
		return l.works
	}
	all := maps.Clone(l.works)
	maps.Copy(all, l.remnants)
	return all
}

// writes returns those that make a change to a cluster, in their order.
func (l layout) writes(cluster string, c change) []Write {
	was := cmp.Or(l.works[cluster], l.remnants[cluster])
	switch {
	case c.verb == "":
		return nil
	case c.step != nil:
		return l.partWrites(cluster, c)
	case was == nil || was.parts == nil:
	case c.verb == Delete:
		return deletions(was.parts.Set)
	default:
		was = was.parts.first
	}
	return []Write{{Verb: c.verb, Cluster: cluster, Name: l.name, rollout: l.rollout, was: was, record: c.record, spec: c.spec}}
}
