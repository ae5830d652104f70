package work

import (
	"slices"

	"github.com/fleetwave/fleetwave/hub/internal/part"
)

// partWrites begins with the record, which takes the cluster's slot, and shows until the last write that more are to come.
func (l layout) partWrites(cluster string, c change) (writes []Write) {
	for _, draft := range c.step.Drafts {
		write := Write{Verb: Create, Cluster: cluster, Name: l.rollout.PartName(draft.Number), rollout: l.rollout, draft: draft}
		if draft.Was != nil {
			write.Verb, write.was = Patch, &sent{ManifestWork: draft.Was.Work}
		}
		if draft.Number == part.First {
			write.state = &c.state
		}
		if draft.Changed() || write.state != nil {
			writes = append(writes, write)
		}
	}
	return append(writes, deletions(c.step.Emptied)...)
}

// deletions end with the first part, so that its record tells of the others for as long as any is left.
func deletions(parts part.Set) (writes []Write) {
	for _, p := range slices.Backward(parts.Live()) {
		writes = append(writes, Write{Verb: Delete, Cluster: p.Work.Namespace, Name: p.Work.Name, was: &sent{ManifestWork: p.Work}})
	}
	return writes
}
