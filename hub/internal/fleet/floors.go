package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// floor is what policies require of one stage.
type floor struct {
	// required is nil if they require nothing, or the glass is broken.
	required *v1alpha1.StageFloors
	// barred are those whose approvals do not count. lacksAuthor says what is waited for if they are not known, and is otherwise "".
	barred      []string
	lacksAuthor string
	// installApproval is the one that a joiner waits for, or nil. Its group only tells whether it needs one.
	installApproval *v1alpha1.OperatorAction
}

// floorsOf has an entry for each stage.
func floorsOf(facts Facts, a *attempt) []floor {
	floors := make([]floor, len(facts.Stages))
	if len(a.classes) == 0 || a.glass != nil {
		return floors
	}
	for i, required := range highestFloors(facts, a) {
		f := &floors[i]
		f.required = required
		if !policy.NeedsApproval(required) {
			continue
		}
		if required.ApproverNotAuthor {
			f.barred, f.lacksAuthor = facts.authors(f.policies())
		}
		stage := facts.Stages[i]
		if facts.approver(func(given *v1alpha1.RolloutApproval) bool { return given.Spec.Stage == stage.Name && f.counts(given) }) == "" {
			f.installApproval = a.suggest(v1alpha1.ActionApprove, stage.Name)
			if policy.Stricter(a.stages[i].Approval, required.Approval) == v1alpha1.ApprovePerGroup {
				f.installApproval.Group = new(int32)
			}
		}
	}
	return floors
}

// highestFloors goes by the clusters of each stage. One that has left still counts, or dropping it would cut its soak short.
func highestFloors(facts Facts, a *attempt) []*v1alpha1.StageFloors {
	stageOf := make(map[string]int, len(a.classes))
	for name, c := range facts.Clusters {
		if c.Record != nil {
			stageOf[name] = max(0, a.stageNamed(c.Record.Stage))
		}
	}
	for i, stage := range slices.Backward(facts.Stages) {
		for _, group := range stage.Decisions {
			for name := range group {
				stageOf[name] = i
			}
		}
	}
	type pair struct {
		stage int
		class *policy.Class
	}
	seen := sets.New[pair]()
	highest := make([]*v1alpha1.StageFloors, len(facts.Stages))
	for name, class := range a.classes {
		if stage, found := stageOf[name]; found && !seen.Has(pair{stage, class}) {
			seen.Insert(pair{stage, class})
			highest[stage] = policy.Highest(highest[stage], class.Floors)
		}
	}
	return highest
}

// raise is for a stage that has been expedited already, if it is to be.
func (f *floor) raise(stage *Stage) {
	if f.required != nil {
		stage.Approval = policy.Stricter(stage.Approval, f.required.Approval)
		stage.Strategy.Soak = max(stage.Strategy.Soak, policy.Soak(f.required))
	}
}

// putOffSkip keeps an author from getting past a floor's soak by skipping each cluster once it has started. One that is not healthy
// has that time counted from its start, so a skip always ends the wait.
func (m *member) putOffSkip(a *attempt) {
	soak := policy.Soak(a.floors[m.stage].required)
	if !m.skipped || soak == 0 || a.rollsBack() || !a.sentTo(m) || !m.inFlight() {
		return
	}
	if until := cmp.Or(m.record.HealthySince, m.record.Since).Add(soak); !m.reached(until, a.now) {
		m.skipWaitsUntil = until
	}
}

// counts reports whether an approval is by someone who may give it.
func (f *floor) counts(given *v1alpha1.RolloutApproval) bool {
	return f.lacksAuthor == "" && !slices.Contains(f.barred, given.Spec.ApprovedBy)
}

func (f *floor) policies() string {
	if len(f.required.Policies) == 1 {
		return "policy " + f.required.Policies[0]
	}
	return "policies " + strings.Join(f.required.Policies, " and ")
}

// wordApproval adds to the name of an approval what policies ask of it.
func (f *floor) wordApproval(name string) string {
	switch {
	case !policy.NeedsApproval(f.required):
		return name
	case len(f.barred) > 0:
		return fmt.Sprintf("%s by someone other than %s, under %s", name, strings.Join(f.barred, " or "), f.policies())
	default:
		return fmt.Sprintf("%s, under %s", name, f.policies())
	}
}
