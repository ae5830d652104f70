// Package dependency says where the rollouts that one depends on have succeeded. It goes by their statuses alone, and passes on
// no word of theirs, since they may be another team's.
package dependency

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// The states that pass by themselves.
const (
	notBegun  = "which has yet to begin its current revision"
	unsettled = "which has yet to settle which clusters it selects"
	notYet    = "which has yet to succeed here"
)

// Reference returns the rollout that an entry of a dependent's dependsOn names.
func Reference(dependent *v1alpha1.FleetRollout, entry v1alpha1.Dependency) v1alpha1.RolloutReference {
	return v1alpha1.RolloutReference{Namespace: cmp.Or(entry.Namespace, dependent.Namespace), Name: entry.Name}
}

// Observed is a rollout that another depends on.
type Observed struct {
	// Rollout is nil if it does not exist.
	Rollout *v1alpha1.FleetRollout
	// Decisions has those of each of its stages. They are nil for one whose Placement is missing or in doubt.
	Decisions []wave.Decisions
}

// Progress is how far one dependency has come.
type Progress struct {
	name string
	// everywhere says why no cluster may start, or is "". Then unmet has each cluster that it selects, with "" where it has succeeded.
	everywhere string
	unmet      map[string]string
}

// Of reads the rollout that an entry of a dependent's dependsOn names.
func Of(dependent *v1alpha1.FleetRollout, entry v1alpha1.Dependency, observed Observed) Progress {
	p := Progress{name: nameFor(dependent, Reference(dependent, entry)), everywhere: unfit(entry, observed.Rollout)}
	if p.everywhere != "" {
		return p
	}
	p.unmet = unmetIn(observed)
	if p.unmet == nil {
		p.everywhere = unsettled
	}
	return p
}

// Ahead is Of for a rollout whose revision is about to be applied. The clusters that it will select are nil if they are not known.
func Ahead(dependent *v1alpha1.FleetRollout, entry v1alpha1.Dependency, labels map[string]string, clusters sets.Set[string]) Progress {
	p := Progress{name: nameFor(dependent, Reference(dependent, entry)), everywhere: lacking(entry, labels), unmet: map[string]string{}}
	if clusters == nil {
		p.everywhere = cmp.Or(p.everywhere, notBegun)
	}
	for name := range clusters {
		p.unmet[name] = notYet
	}
	return p
}

// Awaited says what a cluster waits for, or returns "" if the dependency has succeeded there.
func (p Progress) Awaited(cluster string) string { return p.word(p.stateIn(cluster)) }

// AwaitedEverywhere is Awaited for a state that holds any cluster. It returns "" if there is none.
func (p Progress) AwaitedEverywhere() string { return p.word(p.everywhere) }

func (p Progress) word(state string) string {
	if state == "" {
		return ""
	}
	return "waits for rollout " + p.name + ", " + state
}

// Stuck reports whether a cluster waits for someone to act, and not just for the dependency to get there.
func (p Progress) Stuck(cluster string) bool {
	return !slices.Contains([]string{"", notBegun, unsettled, notYet}, p.stateIn(cluster))
}

func (p Progress) stateIn(cluster string) string {
	why, selected := p.unmet[cluster]
	if !selected {
		why = "which does not select this cluster"
	}
	return cmp.Or(p.everywhere, why)
}

func nameFor(dependent *v1alpha1.FleetRollout, other v1alpha1.RolloutReference) string {
	if other.Namespace == dependent.Namespace {
		return other.Name
	}
	return other.Namespace + "/" + other.Name
}

// lacking names the first of an entry's labels that is missing, or returns "".
func lacking(entry v1alpha1.Dependency, labels map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(entry.MatchLabels)) {
		if value, has := labels[key]; !has || value != entry.MatchLabels[key] {
			return fmt.Sprintf("which does not have the label %s=%s", key, entry.MatchLabels[key])
		}
	}
	return ""
}

// unfit says why a rollout's success would count in no cluster, or returns "".
func unfit(entry v1alpha1.Dependency, rollout *v1alpha1.FleetRollout) string {
	if rollout == nil {
		return "which does not exist"
	}
	if why := lacking(entry, rollout.Labels); why != "" {
		return why
	}
	switch status := &rollout.Status; {
	case rollout.DeletionTimestamp != nil:
		return "which is being deleted"
	case status.ObservedGeneration != rollout.Generation || status.SpecPending || status.Attempt.Number == 0:
		return notBegun
	case status.RollbackCause != "" && status.Outcome == "":
		return "which is rolling back"
	case status.RollbackCause != "" && status.RollbackCause != v1alpha1.RollbackOnRequest:
		return "which has been rolled back"
	case status.RevisionName != status.SpecRevisionName:
		return "whose current revision has been undone"
	case status.Outcome == v1alpha1.OutcomeHalted:
		return "which has halted"
	default:
		return ""
	}
}
