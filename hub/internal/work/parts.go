package work

import (
	"encoding/json"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/part"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// goalOf cuts a spec into pieces once, for all the clusters that are to have it.
func (c *composer) goalOf(spec *composed) (goal *part.Goal, err error) {
	if spec.goal == nil {
		work := spec.Work
		work.Reader = c.reader()
		spec.goal, err = part.NewGoal(work, spec.progress.Leading)
	}
	return spec.goal, err
}

func (c *composer) reader() *render.Reader { return remember(&c.memo, readerKey{}, render.NewReader) }

type readerKey struct{}

// orphanedAs reports whether a cluster has put a spec's orphan rules into force, so that objects may now leave its works.
func (c *composer) orphanedAs(spec *composed, work *sent) (bool, error) {
	if work.parts == nil {
		return work.orphansAs(spec.Spec.DeleteOption), nil
	}
	goal, err := c.goalOf(spec)
	return err == nil && part.Orphaned(work.parts.Set, goal), err
}

// partsOf returns those of a cluster, whose work is nil if it has no record.
func (c *composer) partsOf(cluster string, work *sent) part.Set {
	if work == nil {
		work = c.view.layout.remnants[cluster]
	}
	switch {
	case work == nil:
		return nil
	case work.parts == nil:
		return part.Set{withContents(work.asPart(), &c.memo)}
	default:
		return work.parts.Set
	}
}

// inParts returns the next step towards a spec, for a cluster that has several works or needs them.
func (c *composer) inParts(order *fleet.Order, work *sent, spec *composed) (change, error) {
	goal, err := c.goalOf(spec)
	if err != nil {
		return change{}, err
	}
	next, err := c.stepTowards(goal, order, work, spec)
	if err != nil || work == nil || work.parts == nil {
		return next, err
	}
	alone := len(work.parts.Set) == 1 && next.state.Parts.Owed == "" && !next.step.Changed() && !work.unsettled()
	if alone && !spec.split && spec.source == fromRevision {
		return change{verb: Patch, record: order.Record, spec: spec}, nil
	}
	return next.orNothing(work), nil
}

// orNothing returns the zero value for a step that would leave the parts and the record as they are.
func (c change) orNothing(work *sent) change {
	record, err := json.Marshal(c.state)
	if err == nil && !c.step.Changed() && string(record) == work.parts.first.Annotations[recordAnnotation] {
		return change{}
	}
	return c
}

func (c *composer) stepTowards(goal *part.Goal, order *fleet.Order, work *sent, spec *composed) (change, error) {
	record := &order.Record
	pace := part.Pace{
		Halted: !goesOn(order), Back: record.Rollback || record.Reverted, Unreachable: !fleet.Reachable(c.view.clusters[order.Cluster]),
		Suspended: record.Suspended, Superseded: !record.Previous.Same(record.Stable),
		// A webhook that has never served may need any of the pods.
		Lenient: work == nil || record.Stable.Revision == "" || !order.Start && work.state.Parts.Lenient,
	}
	step, err := part.Next(c.partsOf(order.Cluster, work), goal, pace)
	if err != nil {
		return change{}, err
	}
	first := step.Drafts[0].Note
	next := state{Record: *record, Generation: first.Generation, OrphansSince: first.OrphansSince}
	next.describe(spec)
	next.Spec, next.Kept = first.Spec, keptInParts
	next.Parts = partsState{Layout: step.Layout, Owed: step.Owed, Lenient: step.Lenient, Rerun: spec.rerun}
	switch spec.source {
	case fromRevision:
		next.Parts.BeforePods = step.PodsWait && (work == nil || order.Start || work.beforePods())
		if step.Owed != "" {
			next.Reserved = remember(&c.memo, reservedKey{record.Variant, step.Layout}, func() owner.Reserved {
				return owner.Reserve(c.view.claimsOf(record.Variant), step.Sent())
			})
		}
	case asSent, asSentButPaused:
		// The spec is only what the parts have, and clusters with other records share it.
		next.Releases, next.Progress, next.Reserved = work.state.Releases, work.state.Progress, work.state.Reserved
		next.Parts.Rerun, next.Parts.BeforePods = work.state.Parts.Rerun, work.state.Parts.BeforePods
		if work.unsettled() {
			next.Parts.Owed = part.ForRevision
		}
	}
	return change{verb: Patch, step: step, state: next}, nil
}

type reservedKey struct {
	variant fleet.Variant
	layout  string
}

// removalOfParts is for a cluster that has put the orphan rules into force. If that deletes CRDs or Namespaces, they go once all else has.
func (c *composer) removalOfParts(order *fleet.Order, work *sent, spec *composed) (change, error) {
	goal, err := c.goalOf(spec)
	if err != nil {
		return change{}, err
	}
	// One that is unreachable is not waited for, as with a single work.
	goal = goal.Foundations()
	if goal == nil || !fleet.Reachable(c.view.clusters[order.Cluster]) {
		return change{verb: Delete}, nil
	}
	next, err := c.stepTowards(goal, order, work, spec)
	if err != nil {
		return change{}, err
	}
	if !next.step.Changed() && work.parts.Quiet() {
		return change{verb: Delete}, nil
	}
	next.state.Parts.Owed = part.ForRevision
	return next.orNothing(work), nil
}

// changeOfParts takes what respec has returned.
func (c *composer) changeOfParts(order *fleet.Order, work *sent, spec *composed, orphaned bool) (change, error) {
	if order.Remove && orphaned && work.parts == nil {
		return change{verb: Delete}, nil
	}
	if order.Remove && orphaned {
		return c.removalOfParts(order, work, spec)
	}
	return c.inParts(order, work, spec)
}
