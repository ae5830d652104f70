package work

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/part"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Holdings returns what a rollout's works tell its neighbours, by cluster. The memo is for that rollout and this use alone.
func Holdings(rollout *v1alpha1.FleetRollout, works []workv1.ManifestWork, memo *Memo) map[string]*owner.Holding {
	l := readLayout(Observed{Rollout: rollout, Works: works}, memo)
	holdings := make(map[string]*owner.Holding, len(l.works))
	for cluster, work := range l.everyWork() {
		holdings[cluster] = work.holding(l.rollout, memo)
	}
	memo.sweep()
	return holdings
}

// Records returns those of a rollout's works that can be used, by cluster.
func Records(rollout *v1alpha1.FleetRollout, works []workv1.ManifestWork) map[string]*fleet.Record {
	records := make(map[string]*fleet.Record, len(works))
	for cluster, work := range readLayout(Observed{Rollout: rollout, Works: works}, &Memo{}).works {
		if work.DeletionTimestamp == nil && work.unreadable == nil {
			records[cluster] = &work.state.Record
		}
	}
	return records
}

type claimsKey struct{ spec, resources string }

// holding returns nil for no work. Most works of a rollout have the same spec, which is read once.
func (w *sent) holding(rollout v1alpha1.RolloutReference, memo *Memo) *owner.Holding {
	if w == nil {
		return nil
	}
	if w.held != nil {
		// That keeps the claims for the work's next version.
		remember(memo, w.heldAs, func() render.Claims { return w.held.Claims })
		return w.held
	}
	resources := render.ResourcesOf(w.Status)
	w.heldAs = claimsKey{spec: w.state.Spec, resources: fmt.Sprint(resources)}
	rendered := w.rendered()
	gone := w.parts != nil && w.DeletionTimestamp != nil
	if gone {
		rendered = part.Remains(w.parts.Set)
	}
	if gone || w.edited() || w.unreadable != nil {
		w.heldAs.spec = fmt.Sprint(w.Namespace, w.UID, w.Generation, w.state.Spec)
		rendered.Kept = min(max(rendered.Kept, 0), len(rendered.Spec.Workload.Manifests))
	}
	w.held = &owner.Holding{
		Rollout: rollout, Created: w.CreationTimestamp.Time, Marks: w.state.Ownership, Work: rendered, Hash: w.heldAs.spec,
		Claims:   remember(memo, w.heldAs, func() render.Claims { return rendered.Claims(resources) }),
		Reserved: w.state.Reserved,
		Deleting: w.DeletionTimestamp != nil,
		Behind:   w.behind(),
		Applied:  appliedIn(w.ManifestWork),
	}
	if !w.unsettled() && !w.edited() && w.state.Reserved.Objects == "" && !w.state.Reverted {
		w.held.AllOf = w.state.Attempt
	}
	return w.held
}

// behind goes by each part, since a joined work counts as not seen for as long as anything is held back.
func (w *sent) behind() bool {
	if w.parts != nil {
		return w.parts.Behind()
	}
	return w.Generation > 1 && !proof.Seen(w.ManifestWork, w.Generation)
}

func appliedIn(work *workv1.ManifestWork) []bool {
	if !proof.Seen(work, work.Generation) {
		return nil
	}
	applied := make([]bool, len(work.Spec.Workload.Manifests))
	for _, manifest := range work.Status.ResourceStatus.Manifests {
		if i := int(manifest.ResourceMeta.Ordinal); i >= 0 && i < len(applied) {
			applied[i] = meta.IsStatusConditionTrue(manifest.Conditions, workv1.ManifestApplied)
		}
	}
	return applied
}

// ownership returns a cluster with every rollout's work in it.
func (v *View) ownership(cluster string) owner.Cluster {
	own := v.layout.works[cluster].holding(v.layout.rollout, v.memo)
	return owner.In(cluster, fleet.Reachable(v.clusters[cluster]), own, v.Neighbours)
}

// standsAlone reports whether no other rollout has a bearing on a cluster, or has had.
func (v *View) standsAlone(cluster string) bool {
	if len(v.Neighbours) > 0 {
		return false
	}
	work := v.layout.works[cluster]
	return work == nil || work.state.Ownership == owner.Marks{Checked: work.state.Ownership.Checked}
}

type wantedKey struct {
	revision       *parsed
	inputs, copies string
}

// claimsOf returns what a variant wants, or nothing if it cannot be rendered.
func (v *View) claimsOf(variant fleet.Variant) render.Claims {
	revision := v.revisions.named(variant.Revision)
	if revision == nil {
		return nil
	}
	return remember(v.memo, wantedKey{revision, variant.Inputs, variant.Copies}, func() render.Claims {
		content, err := revision.content.With(variant.Inputs)
		if err == nil {
			content, err = content.Deliver(variant.Copies)
		}
		if err != nil {
			return nil
		}
		return content.Claims()
	})
}
