package work_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/work"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// estate plays a hub with several rollouts, and its clusters.
type estate struct {
	*WithT
	t     *testing.T
	now   time.Time
	teams []*team
	// spokes are by name.
	spokes map[string]*spoke
	// unaware is true for a hub that knows no owners.
	unaware bool
}

// team is one rollout.
type team struct {
	*hub
	name     string
	deleting bool
	// legacy is true if a hub that knew no owners has sent it.
	legacy bool
	// waiting is what its deletion waits for.
	waiting  string
	holdings work.Memo
}

func newEstate(t *testing.T, clusters ...string) *estate {
	e := &estate{WithT: NewWithT(t), t: t, now: time.Date(2030, time.March, 1, 12, 0, 0, 0, time.UTC), spokes: map[string]*spoke{}}
	for _, name := range clusters {
		e.spokes[name] = newSpoke(e, name)
	}
	return e
}

func (e *estate) clusterNames() []string { return slices.Sorted(maps.Keys(e.spokes)) }

// add makes a rollout that selects every cluster.
func (e *estate) add(name string, wanted *v1alpha1.FleetRollout) *team {
	t := &team{hub: newHub(e.t, e.clusterNames()...), name: name}
	t.rollout.Name = name
	t.rollout.UID = types.UID(name)
	t.neighbours = func() []owner.Neighbour { return e.neighboursOf(t) }
	t.submit(wanted, allAtOnce)
	e.teams = append(e.teams, t)
	return t
}

func (t *team) footprint() owner.Footprint {
	spec := &t.rollout.Spec
	current := []render.Claims{render.ClaimsOf(spec.ManifestWorkTemplate, "")}
	if stored := t.revisions[t.rollout.Status.RevisionName]; stored != nil && !fleet.Withdraws(t.rollout.Status.RollbackCause) {
		current = append(current, render.ClaimsOf(stored.Spec.ManifestWorkTemplate, ""))
	}
	return owner.FootprintOf(current, nil, spec.ManifestWorkTemplate.DeleteOption)
}

func (e *estate) neighboursOf(own *team) (neighbours []owner.Neighbour) {
	for _, t := range e.teams {
		if t == own || e.unaware {
			continue
		}
		holdings := work.Holdings(t.rollout, values(t.works), &t.holdings)
		for name, s := range e.spokes {
			// OCM's finalizer keeps a work until its cluster has removed what it had.
			if last := s.applied[t]; last != nil && holdings[name] == nil {
				deleted := last.DeepCopy()
				deleted.DeletionTimestamp = new(deleted.CreationTimestamp)
				holdings[name] = work.Holdings(t.rollout, values(map[string]*workv1.ManifestWork{name: deleted}), &work.Memo{})[name]
			}
		}
		neighbours = append(neighbours, owner.Neighbour{
			Rollout: t.rollout.Reference(), Holdings: holdings, Deleting: t.deleting, Wants: t.footprint().Wants, Selected: t.selected,
		})
	}
	return neighbours
}

// reconcile is one pass of a rollout, in which an operator confirms any removal. It reports whether anything changed.
func (e *estate) reconcile(t *team) bool {
	e.now = e.now.Add(time.Second)
	t.now = e.now
	for _, s := range e.spokes {
		if s.applied[t] != nil && t.works[s.name] == nil {
			// A new work cannot be made while the last is being deleted.
			s.sync(t)
		}
	}
	before, version, works := fmt.Sprint(t.rollout.Status.Attempt, t.rollout.Status.Outcome, t.rollout.Status.Summary), t.version, len(t.works)
	if t.deleting {
		teardown := t.view().Teardown(t.rollout, false)
		t.carryOut(teardown.Clusters)
		t.waiting = teardown.Waiting
	} else {
		t.pass()
	}
	for _, action := range t.rollout.Status.SuggestedActions {
		if action.Name == string(v1alpha1.ActionConfirmRemoval) && !t.deleting {
			t.rollout.Annotations = map[string]string{v1alpha1.ConfirmRemovalAnnotation: action.AttemptID + "/" + action.Argument}
			t.version++
		}
	}
	for _, s := range e.spokes {
		s.watchHub(t)
	}
	after := fmt.Sprint(t.rollout.Status.Attempt, t.rollout.Status.Outcome, t.rollout.Status.Summary)
	return before != after || version != t.version || works != len(t.works)
}

// rest runs the hub and the clusters until nothing changes.
func (e *estate) rest() {
	quiet := 0
	for range 60 {
		changed := false
		for _, t := range e.teams {
			changed = e.reconcile(t) || changed
			for _, name := range e.clusterNames() {
				if s := e.spokes[name]; !s.isCurrent(t) {
					s.sync(t)
					changed = true
				}
			}
		}
		quiet++
		if changed {
			quiet = 0
		}
		if quiet == 2 {
			return
		}
	}
	e.t.Fatal("the estate does not come to rest")
}

// overlaps has those of the status, as in "Waiting blue: ConfigMap shop/flags in a".
func (t *team) overlaps() (all []string) {
	for _, o := range t.rollout.Status.Overlaps {
		all = append(all, fmt.Sprintf("%s %s: %s in %s", o.State, o.Rollout.Name, strings.Join(o.Objects, ", "), strings.Join(o.Clusters, " ")))
	}
	return all
}

func (t *team) ready() bool {
	return condition.Current(t.rollout.Status.Conditions).Type == v1alpha1.ConditionReady
}

func (t *team) message() string { return condition.Current(t.rollout.Status.Conditions).Message }

func (t *team) selectOnly(clusters ...string) { t.selected = sets.New(clusters...) }
