package changecontrol

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

const maxRollouts = 20

var (
	// A case begins within a day of one of these. Around all but the first, the clocks change in Berlin or in New York.
	firstDays = []time.Time{
		time.Date(2030, time.June, 7, 0, 0, 0, 0, time.UTC),
		time.Date(2030, time.March, 9, 12, 0, 0, 0, time.UTC),
		time.Date(2030, time.March, 30, 6, 0, 0, 0, time.UTC),
		time.Date(2030, time.October, 26, 6, 0, 0, 0, time.UTC),
	}
	envs       = []string{"prod", "prod", "dev"}
	regions    = []string{"eu", "eu", "us", "us", ""}
	namespaces = []string{"apps", "apps", "platform"}
	tiers      = []string{"web", "web", "data"}
)

// populate makes most hubs small, since a fault that needs many rollouts is rare and each costs time.
func (s *simulation) populate() {
	for i := range oneOf(s, 2, 2, 3, 3, 4, 6) {
		s.sites = append(s.sites, &site{
			name: fmt.Sprint("c", i), index: i, env: oneOf(s, envs...), region: oneOf(s, regions...), zone: s.randomZone(), reachable: true,
		})
	}
	for range oneOf(s, 0, 1, 1, 1, 1, 2, 2, 2, 3) {
		s.addRule(s.randomRule())
	}
	if s.oneIn(80) {
		// These are never open together.
		s.addRule(&rule{windows: []window{{firstHour: 10, everyHours: 24, dayOff: time.Sunday, duration: time.Hour}}})
		s.addRule(&rule{env: "prod", windows: []window{{firstHour: 22, everyHours: 24, dayOff: time.Friday, duration: time.Hour}}})
	}
	count := oneOf(s, 1, 2, 2, 2, 3, 3, 4)
	if s.oneIn(40) {
		count = min(maxRollouts, 5+s.random.IntN(maxRollouts))
	}
	s.reachIf(count == maxRollouts, "20 rollouts")
	var all []*rollout
	for i := range count {
		all = append(all, s.randomRollout(fmt.Sprint("r", i)))
		s.reach("rollout")
	}
	for i, r := range all {
		for i > 0 && len(r.Spec.DependsOn) < 2 && s.oneIn(4) {
			r.dependOn(oneOf(s, all[:i]...), s.oneIn(3))
		}
		if s.oneIn(40) {
			r.dependOn(oneOf(s, all...), false)
		}
		if i > 0 && s.oneIn(10) {
			s.unborn = append(s.unborn, r)
			continue
		}
		s.rollouts = append(s.rollouts, r)
		if !s.oneIn(5) {
			s.install(r)
			if !s.oneIn(6) {
				r.revise()
			}
		}
	}
}

func (s *simulation) randomZone() string {
	if s.oneIn(12) {
		return oneOf(s, "", noSuchZone)
	}
	return oneOf(s, zoneNames...)
}

func (s *simulation) randomRollout(name string) *rollout {
	r := &rollout{
		FleetRollout: &v1alpha1.FleetRollout{ObjectMeta: metav1.ObjectMeta{
			Namespace: oneOf(s, namespaces...), Name: name, Generation: 1, Annotations: map[string]string{},
			Labels: map[string]string{"tier": oneOf(s, tiers...), "version": "v0"},
		}},
		wanted: "v0", revisions: map[string]fleet.Revision{}, readsRegion: s.oneIn(3), tolerant: s.oneIn(2), badLuck: oneOf(s, 0, 0, 10, 30),
	}
	r.Spec.OnFailure = oneOf(s, v1alpha1.FailureHalt, v1alpha1.FailureRollback, v1alpha1.FailureRollback)
	r.Spec.OnNewRevision = oneOf(s, v1alpha1.NewRevisionSupersede, v1alpha1.NewRevisionSupersede, v1alpha1.NewRevisionQueue)
	if !s.oneIn(5) {
		r.Annotations[v1alpha1.AuthorAnnotation] = author
	}
	if !s.oneIn(3) {
		r.workloads = []v1alpha1.WorkloadReference{{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "apps", Name: name}}
	}
	for i, c := range s.sites {
		p := &place{site: c, identical: s.oneIn(6), anchor: i == 0 || len(r.stages) == 1 && s.oneIn(8)}
		if p.anchor {
			r.stages = append(r.stages, s.randomStage(r.stages))
		} else {
			p.group = s.random.Int32N(3)
		}
		p.stage = r.stages[len(r.stages)-1]
		p.member = p.anchor || !s.oneIn(4)
		r.places = append(r.places, p)
	}
	return r
}

func (s *simulation) randomStage(earlier []*stage) *stage {
	st := &stage{
		name:        fmt.Sprint("stage", len(earlier)),
		kind:        oneOf(s, clusterv1alpha1.All, clusterv1alpha1.Progressive, clusterv1alpha1.ProgressivePerGroup),
		concurrency: oneOf(s, 1, 2), maxFailures: oneOf(s, 0, 0, 1), deadline: oneOf(s, 0, 6*tick, 6*tick),
	}
	if st.kind != clusterv1alpha1.All {
		st.soak = oneOf(s, 0, 0, 0, tick)
		st.canary = s.oneIn(3)
	}
	if s.oneIn(12) {
		st.approval = oneOf(s, v1alpha1.ApproveOnce, v1alpha1.ApprovePerGroup)
	}
	if len(earlier) > 0 && !s.oneIn(3) {
		st.after = earlier[0]
	}
	return st
}

// dependOn can ask for the other's second revision by its label.
func (r *rollout) dependOn(other *rollout, byLabel bool) {
	entry := v1alpha1.Dependency{Name: other.Name}
	if other.Namespace != r.Namespace {
		entry.Namespace = other.Namespace
	}
	if byLabel {
		entry.MatchLabels = map[string]string{"version": "v1"}
	}
	r.Spec.DependsOn = append(slices.Clone(r.Spec.DependsOn), entry)
}

// revise puts a revision in the spec that it has never had.
func (r *rollout) revise() {
	r.written++
	r.submit(fmt.Sprint("v", r.written))
}

func (r *rollout) submit(revision string) {
	r.wanted = revision
	r.Labels = map[string]string{"tier": r.Labels["tier"], "version": revision}
	r.Generation++
}

// install stores a completed first attempt, as the hub would have left it.
func (s *simulation) install(r *rollout) {
	s.startAttempt(r, s.factsOf(r))
	var finished []int
	for i, p := range r.places {
		if !p.member {
			continue
		}
		record := &fleet.Record{Attempt: r.Status.Attempt, Dispatch: i + 1, Stage: p.stage.name}
		record.Variant = fleet.Variant{Revision: r.wanted, Inputs: r.inputs(p), FirstSent: 1}
		record.Group.GroupIndex = p.group
		p.work = &work{record: record, fate: proof.Healthy, answered: true, over: true, passed: true}
		p.had = []string{r.wanted}
		finished = append(finished, record.Dispatch)
	}
	r.Status.FinishedDispatches = dispatchset.Of(finished).String()
	r.Status.Completed = r.Status.RevisionAttempt.DeepCopy()
	r.Status.Outcome = v1alpha1.OutcomeCompleted
	r.markCompleted()
}
