package changecontrol

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/dependency"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/survey"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// factsOf has all but change control.
func (s *simulation) factsOf(r *rollout) fleet.Facts {
	facts := fleet.Facts{
		Rollout: r.FleetRollout, Stages: r.decisions(), Clusters: make(map[string]fleet.Cluster, len(r.places)), Revisions: r.revisions,
		Wanted: r.wanted, Approvals: r.approvals, Exemptions: r.exemptions, RemovalGrace: removalGrace,
	}
	for _, p := range r.places {
		c := fleet.Cluster{Reachable: p.reachable, Selected: r.lists(p), Inputs: r.inputs(p), InstallInputs: r.inputs(p)}
		switch w := p.work; {
		case w != nil:
			c.Record = w.record
			c.Applied = p.reachable
			c.Leftovers = w.leftovers
			c.Verdict = proof.Verdict{Outcome: proof.Pending, Message: "1 of 3 pods"}
			if w.answered {
				c.Verdict = proof.Verdict{Outcome: w.fate, Message: "has answered"}
			}
		case c.Selected:
			c.Unchanged = p.identical
			c.InstallUnchanged = p.identical
		default:
			continue
		}
		facts.Clusters[p.name] = c
	}
	return facts
}

// addControl does what the controller's observeControl does.
func (s *simulation) addControl(r *rollout, facts *fleet.Facts) {
	rules := s.readRules()
	subject := s.subjectOf(r)
	facts.Policies = rules.Book.Bind(subject, rules.Clusters)
	if s.hub.ledger == nil {
		r.overheard = overheard{storedTurn: r.overheard.storedTurn}
	} else {
		facts.Slots = func(claim budget.Claim) budget.Grant {
			grant, news := s.hub.ledger.Settle(rules, r.Reference(), subject, claim, s.now)
			s.spread(news)
			s.overhear(r, claim, grant)
			return grant
		}
	}
	if len(r.Spec.DependsOn) == 0 {
		return
	}
	for _, entry := range r.Spec.DependsOn {
		var observed dependency.Observed
		if other := s.find(entry.Name); other != nil {
			observed.Rollout = other.FleetRollout
			for _, stage := range other.decisions() {
				observed.Decisions = append(observed.Decisions, stage.Decisions)
			}
		}
		facts.Dependencies = append(facts.Dependencies, dependency.Of(r.FleetRollout, entry, observed))
	}
	facts.Cycle = dependency.Cycle(r.FleetRollout, func(reference v1alpha1.RolloutReference) *v1alpha1.FleetRollout {
		if other := s.find(reference.Name); other != nil {
			return other.FleetRollout
		}
		return nil
	})
}

func (r *rollout) decisions() []fleet.Stage {
	if r.decided != nil {
		return r.decided
	}
	for _, st := range r.stages {
		decided := fleet.Stage{Name: st.name, Approval: st.approval, Strategy: st.strategy(), Decisions: wave.Decisions{}}
		if st.after != nil {
			decided.After = []string{st.after.name}
		}
		for _, p := range r.places {
			if key := (wave.GroupKey{GroupIndex: p.group}); p.stage == st && r.lists(p) {
				decided.Decisions[key] = sets.New(p.name).Union(decided.Decisions[key])
			}
		}
		r.decided = append(r.decided, decided)
	}
	return r.decided
}

func (st *stage) strategy() wave.Strategy {
	config := clusterv1alpha1.RolloutConfig{MaxFailures: intstr.FromInt(st.maxFailures), MinSuccessTime: metav1.Duration{Duration: st.soak}}
	if st.deadline > 0 {
		config.ProgressDeadline = st.deadline.String()
	}
	var mandatory clusterv1alpha1.MandatoryDecisionGroups
	if st.canary {
		mandatory.MandatoryDecisionGroups = []clusterv1alpha1.MandatoryDecisionGroup{{}}
	}
	strategy, err := wave.ParseStrategy(clusterv1alpha1.RolloutStrategy{
		Type: st.kind,
		All:  &clusterv1alpha1.RolloutAll{RolloutConfig: config},
		Progressive: &clusterv1alpha1.RolloutProgressive{
			RolloutConfig: config, MandatoryDecisionGroups: mandatory, MaxConcurrency: intstr.FromInt(st.concurrency),
		},
		ProgressivePerGroup: &clusterv1alpha1.RolloutProgressivePerGroup{RolloutConfig: config, MandatoryDecisionGroups: mandatory},
	}, nil)
	if err != nil {
		panic(err)
	}
	return strategy
}

// survey says what each cluster runs. A dependent reads that only once the spec has gone back to the baseline.
func (s *simulation) survey(r *rollout, d *fleet.Decision) {
	if d.Status.RollbackCause != v1alpha1.RollbackOnRequest {
		return
	}
	var clusters []survey.Cluster
	for _, seat := range d.Seats {
		running := sets.New[int64]()
		if w := r.placeOf(seat.Cluster).work; w != nil {
			running.Insert(r.revisions[w.record.Revision].Number)
			if !w.healthy() || seat.Started {
				// Its pods are of no one revision.
				running.Insert(0)
			}
		}
		clusters = append(clusters, survey.Cluster{
			Name: seat.Cluster, Stage: seat.Stage, Placed: seat.Placed, State: seat.State, Runs: survey.NewContent(running, nil),
		})
	}
	survey.Record(&d.Status, clusters, s.now)
}
