package work

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// Teardown is what to do about the works of a rollout that is being deleted.
type Teardown struct {
	Clusters []ClusterPlan
	// Waiting says why the rollout must stay even once those are written, or is "".
	Waiting string
	// Overlaps has the objects that other rollouts have yet to take over.
	Overlaps owner.Summary
	// Closed lists the clusters that keep their works for now, because of a policy.
	Closed []string
}

// Teardown deletes the works. One whose deleteOption has changed goes only after its cluster has applied the change, or
// OCM would delete what the user has just asked to keep. If the works are to stay, they only get that change. One with
// objects that another rollout wants stays until that has taken them over.
func (v *View) Teardown(rollout *v1alpha1.FleetRollout, worksStay bool) Teardown {
	composer := v.newComposer(Facts{Facts: fleet.Facts{Rollout: rollout}})
	teardown := Teardown{Overlaps: owner.Summary{}}
	var fault *Fault
	awaitsHeir := v.UnknownHeir != "" && !worksStay && rollout.Status.RevisionName != ""
	works := v.layout.everyWork()
	for _, cluster := range slices.Sorted(maps.Keys(works)) {
		work := works[cluster]
		order := fleet.Order{Cluster: cluster, Record: work.state.Record, Remove: !worksStay}
		if order.Remove && v.sparedAsClosed(cluster, work, rollout) {
			teardown.Closed = append(teardown.Closed, cluster)
			continue
		}
		if awaitsHeir {
			continue
		}
		var awaited []owner.Overlap
		if order.Remove && work.unreadable == nil && work.DeletionTimestamp == nil {
			order, awaited = composer.fit(order, work, false)
			teardown.Overlaps.Add(cluster, awaited)
		}
		next, orphaned, err := composer.lastChange(order, work)
		if writes := v.layout.writes(cluster, next); len(writes) > 0 {
			teardown.Clusters = append(teardown.Clusters, ClusterPlan{Cluster: cluster, Writes: writes})
		}
		switch {
		case err != nil:
			fault = &Fault{Cluster: cluster, Err: err}
		case !order.Remove:
		case !orphaned:
			teardown.Waiting = fmt.Sprintf("waiting for %s to apply the deleteOption; to delete what it has not orphaned yet, delete %s",
				cluster, v.layout.inWords(cluster, work))
		case next.verb != Delete && work.parts != nil && len(work.parts.Live()) > 0:
			teardown.Waiting = fmt.Sprintf("waiting for %s to delete its other objects before its CRDs and Namespaces; to go on, delete %s",
				cluster, v.layout.inWords(cluster, work))
		case teardown.Waiting == "" && rollout.Spec.CascadeDeletionPolicy == v1alpha1.DeleteForeground:
			teardown.Waiting = fmt.Sprintf("waiting for %d ManifestWorks to go, such as %s/%s", countWorks(works), cluster, work.Name)
		}
	}
	if closed := teardown.Closed; len(closed) > 0 {
		teardown.Waiting = fmt.Sprintf("waiting to remove it from %d of %d clusters; %s: %s",
			len(closed), len(works), closed[0], v.Closures(closed[0]).Cause)
	}
	if overlaps := teardown.Overlaps.List(); len(overlaps) > 0 {
		teardown.Waiting = wording.OverlapIn(overlaps[0])
	}
	if awaitsHeir {
		teardown.Waiting = v.UnknownHeir
	}
	if fault != nil {
		teardown.Waiting = fault.Error()
	}
	return teardown
}

// sparedAsClosed reports whether deleting a work would change a cluster that a policy has closed.
func (v *View) sparedAsClosed(cluster string, work *sent, rollout *v1alpha1.FleetRollout) bool {
	detaches := render.OrphansAll(rollout.Spec.ManifestWorkTemplate.DeleteOption)
	return v.Closures != nil && !detaches && work.DeletionTimestamp == nil && v.Closures(cluster) != nil
}

// lastChange also reports whether the cluster has put its orphan rules into force.
func (c *composer) lastChange(order fleet.Order, work *sent) (next change, orphaned bool, err error) {
	stays := !order.Remove
	if work.parts != nil && (work.unreadable != nil || work.DeletionTimestamp != nil) {
		return c.lastChangeOfRemnants(work, stays)
	}
	if work.DeletionTimestamp != nil {
		return change{}, true, nil
	}
	var spec *composed
	orphaned = true
	switch {
	case work.unreadable == nil:
		spec, orphaned, err = c.respec(order, work)
	case stays || !render.OrphansAll(c.deleteOption):
	case render.OrphansAll(work.Spec.DeleteOption):
		orphaned = proof.Orphaned(work.ManifestWork, work.Generation)
	default:
		err = fmt.Errorf("ManifestWork %s: annotation %s: %w; restore it, or set the work's deleteOption to Orphan yourself",
			work.Name, recordAnnotation, work.unreadable)
	}
	switch {
	case err != nil:
		return change{}, false, err
	case spec != nil && (spec.split || work.parts != nil):
		next, err = c.changeOfParts(&order, work, spec, orphaned)
		return next, orphaned, err
	case orphaned && !stays:
		return change{verb: Delete}, true, nil
	case spec != nil || order.Changed:
		return change{verb: Patch, record: order.Record, spec: spec}, orphaned, nil
	default:
		return change{}, orphaned, nil
	}
}

// lastChangeOfRemnants is for parts with no record to go by. They are deleted as they are, unless that could delete what is to be kept.
func (c *composer) lastChangeOfRemnants(work *sent, stays bool) (next change, orphaned bool, err error) {
	if stays {
		return change{}, true, nil
	}
	for _, p := range work.parts.Live() {
		since := min(p.Note.OrphansSince, p.Work.Generation)
		if p.Edited() {
			since = p.Work.Generation
		}
		switch detaches := render.OrphansAll(c.deleteOption); {
		case detaches && !render.OrphansAll(p.Work.Spec.DeleteOption):
			return change{}, false, fmt.Errorf("ManifestWork %s has no first part with a record; set its deleteOption to Orphan yourself",
				p.Work.Name)
		case (detaches || !p.Edited()) && !proof.Orphaned(p.Work, since):
			return change{}, false, nil
		}
	}
	return change{verb: Delete}, true, nil
}

// inWords names a cluster's works for someone who is to delete them.
func (l layout) inWords(cluster string, work *sent) string {
	if work.parts == nil {
		return fmt.Sprintf("ManifestWork %s/%s", cluster, l.name)
	}
	return fmt.Sprintf("the ManifestWorks in %s whose names begin with %s", cluster, l.name)
}

func countWorks(works map[string]*sent) (count int) {
	for _, work := range works {
		if work.parts == nil {
			count++
		} else {
			count += len(work.parts.Set)
		}
	}
	return count
}
