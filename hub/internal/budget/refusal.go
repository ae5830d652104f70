package budget

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// maxNamed is how many holders a Refusal names. The policy's status has more.
const maxNamed = 3

func grantOf(got share) Grant {
	grant := Grant{Clusters: slices.Concat(got.kept, got.added)}
	if len(got.refused) > 0 {
		grant.Refusals = make(map[string]*Refusal, len(got.refused))
	}
	worded := map[obstacle]*Refusal{}
	for cluster, found := range got.refused {
		if worded[found] == nil {
			worded[found] = &Refusal{Policy: found.room.policy.Name, Cause: found.String()}
		}
		grant.Refusals[cluster] = worded[found]
	}
	return grant
}

// grantBehind is for a rollout that comes after one whose wants are not known yet. It adds only clusters that need no slot.
func (a *allocation) grantBehind(e, unheard *entry) Grant {
	got := a.serve(e, true)
	added := got.added
	got.added = nil
	grant := grantOf(got)
	for _, cluster := range added {
		rooms := a.roomsOf(e.subject)
		i := slices.IndexFunc(rooms, func(r *room) bool { return r.seats[cluster] != nil })
		if i < 0 {
			grant.Clusters = append(grant.Clusters, cluster)
			continue
		}
		if grant.Refusals == nil {
			grant.Refusals = map[string]*Refusal{}
		}
		name := rooms[i].policy.Name
		cause := fmt.Sprintf("waits for a slot of policy %s; %s has waited longer", name, nameOf(unheard.rollout))
		grant.Refusals[cluster] = &Refusal{Policy: name, Cause: cause}
	}
	return grant
}

func (o obstacle) String() string {
	spec := o.room.policy.Spec
	var limit string
	seats := []*seat{o.seat}
	if o.pool == nil {
		limit = fmt.Sprintf("%s at a time on a cluster", counted(int(*spec.MaxRolloutsPerCluster), "rollout"))
	} else {
		limit = counted(o.pool.limit, "cluster") + " at a time" + o.pool.scope(spec)
		seats = o.pool.taken
	}
	if spec.Reason != "" {
		limit += " (" + spec.Reason + ")"
	}
	return fmt.Sprintf("waits for a slot of policy %s, which allows %s; %s", o.room.policy.Name, limit, takenBy(seats))
}

func (p *pool) scope(spec *v1alpha1.RolloutPolicySpec) string {
	switch label := spec.Budgets[p.budget].PerLabel; {
	case label == "":
		return ""
	case p.value == "":
		return " without the label " + label
	default:
		return " with " + label + "=" + p.value
	}
}

// takenBy names first the holders that someone could free.
func takenBy(seats []*seat) string {
	type holder struct {
		taker
		cluster string
	}
	var holders []holder
	for _, s := range seats {
		for _, t := range s.takers {
			holders = append(holders, holder{taker: t, cluster: s.cluster})
		}
	}
	slices.SortFunc(holders, func(a, b holder) int {
		return cmp.Or(cmp.Compare(rankOf(a.state), rankOf(b.state)), cmp.Compare(a.cluster, b.cluster),
			cmp.Compare(nameOf(a.rollout), nameOf(b.rollout)))
	})
	var names []string
	for _, h := range holders[:min(len(holders), maxNamed)] {
		name := nameOf(h.rollout) + " on " + h.cluster
		if h.state == v1alpha1.SlotPaused || h.state == v1alpha1.SlotSilent {
			name += " (" + strings.ToLower(string(h.state)) + ")"
		}
		names = append(names, name)
	}
	text := "held by " + strings.Join(names, ", ")
	if more := len(holders) - len(names); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

func rankOf(state v1alpha1.SlotState) int {
	return slices.Index([]v1alpha1.SlotState{v1alpha1.SlotSilent, v1alpha1.SlotPaused, v1alpha1.SlotMoving}, state)
}

func nameOf(rollout v1alpha1.RolloutReference) string { return rollout.Namespace + "/" + rollout.Name }

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
