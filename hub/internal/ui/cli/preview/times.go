package preview

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/timetable"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// Times are the earliest, for an attempt that begins at From. They leave out the start of pods, approvals, the slots that other rollouts
// take, and how long a dependency that is not in the files still needs.
type Times struct {
	From metav1.Time `json:"from"`
	// EarliestFinish is nil if no time will do, and NoFinish then says why.
	EarliestFinish *metav1.Time `json:"earliestFinish,omitempty"`
	NoFinish       string       `json:"noFinish,omitempty"`
	// Partial is true if some policies could not be taken into account.
	Partial bool `json:"partial,omitempty"`
	// Rollback is true if applying the file rolls an unfinished attempt back. Nothing delays that, and no other time is given.
	Rollback bool `json:"rollback,omitempty"`
}

// WaveTimes are set along with a plan's Times.
type WaveTimes struct {
	// EarliestStart is that of its first cluster, and LastStart that of its last, if that is later. They leave out those that never start.
	EarliestStart *metav1.Time `json:"earliestStart,omitempty"`
	LastStart     *metav1.Time `json:"lastStart,omitempty"`
	// DelayedBy has the windows, budgets and dependencies that its clusters wait for in their turn.
	DelayedBy []string `json:"delayedBy,omitempty"`
	// Stuck has its clusters for which no time will do, whatever goes before them.
	Stuck []Wait `json:"stuck,omitempty"`
}

// course is how a rollout would go.
type course struct {
	stages   []*timetable.Stage
	clusters map[string]*timetable.Cluster
}

// play needs the dependencies of all plans to be checked. It goes on to those that are ahead of it.
func (p *Plan) play(now time.Time) *course {
	if p.course != nil {
		return p.course
	}
	p.course = &course{clusters: map[string]*timetable.Cluster{}}
	for i := range p.Stages {
		p.course.stages = append(p.course.stages, p.layOut(i, now))
	}
	for i, stage := range p.Stages {
		for j, earlier := range p.Stages {
			if slices.Contains(stage.After, earlier.Name) {
				p.course.stages[i].After = append(p.course.stages[i].After, p.course.stages[j])
			}
		}
	}
	timetable.Play(p.course.stages, now)
	return p.course
}

func (p *Plan) layOut(i int, now time.Time) *timetable.Stage {
	stage := p.Stages[i]
	laid := &timetable.Stage{
		Flight:  p.ClusterTime.Duration + stage.pace.Strategy.Soak,
		Gates:   gate.OfStage(p.rollout.Spec.PlacementRefs[i].Gates).ShortestPass(),
		Blocked: p.blockOn(i) != "",
	}
	for j, w := range stage.Waves {
		// The fullest wave is at the strategy's limit, unless that is more than ever wait together.
		laid.Concurrency = max(laid.Concurrency, len(w.Clusters))
		if j == 0 || !overlap(stage.pace, stage.Waves[j-1], w) {
			laid.Phases = append(laid.Phases, nil)
		}
		last := &laid.Phases[len(laid.Phases)-1]
		for _, name := range w.Clusters {
			p.course.clusters[name] = p.flightIn(name, now)
			*last = append(*last, p.course.clusters[name])
		}
	}
	return laid
}

// overlap reports whether a wave's clusters may go past those of the wave before it.
func overlap(pace wave.Stage, before, w Wave) bool {
	sameGroup := before.Group == w.Group && before.GroupName == w.GroupName
	return sameGroup || !before.Mandatory && !pace.GroupByGroup && pace.Strategy.Type != clusterv1alpha1.ProgressivePerGroup
}

// blockOn says why a stage would never begin or end, whatever the time, or returns "".
func (p *Plan) blockOn(i int) string {
	stage := p.Stages[i]
	awaited := slices.ContainsFunc(p.Stages, func(later Stage) bool { return slices.Contains(later.After, stage.Name) })
	switch {
	case p.Cycle != "":
		return p.Cycle
	case p.rollout.Spec.Paused:
		return "spec.paused is true"
	case stage.Unknown != "" || stage.invalid:
		return fmt.Sprintf("the waves of stage %s are not known", stage.Name)
	case len(stage.Waves) == 0 && awaited && !p.rollout.Spec.PlacementRefs[i].AllowEmpty:
		return fmt.Sprintf("stage %s has no reachable cluster", stage.Name)
	case len(stage.Waves) > 0 && p.lacksAuthor(stage):
		return fmt.Sprintf("stage %s needs an approver who is not the author, and the annotation %s names none",
			stage.Name, v1alpha1.AuthorAnnotation)
	default:
		return ""
	}
}

func (p *Plan) flightIn(name string, now time.Time) *timetable.Cluster {
	c := &timetable.Cluster{Class: p.rules.binding.ClassOf(name), Limits: p.rules.limits[name]}
	if c.Class != nil {
		if closure := c.Class.ClosureAt(now, nil); closure != nil && closure.Until.IsZero() {
			c.Stuck = closure.Cause
		}
	}
	for _, d := range p.Dependencies {
		switch {
		case d.progress != nil && d.progress.Stuck(name):
			c.Stuck = cmp.Or(c.Stuck, d.progress.Awaited(name))
		case d.ahead != nil && p.Cycle == "" && !d.ahead.rollsBack():
			switch first := d.ahead.play(now).clusters[name]; {
			case first == nil || first.End.IsZero():
				c.Stuck = cmp.Or(c.Stuck, fmt.Sprintf("waits for rollout %s/%s, which has no time here", d.Namespace, d.Name))
			case first.End.After(c.NotBefore):
				c.NotBefore = first.End
			}
		}
	}
	return c
}

func (p *Plan) rollsBack() bool {
	return p.Change == ChangeRevision && p.revision != nil && fleet.RollsBackTo(p.live.FleetRollout, p.revision.Name)
}

func (p *Plan) addTimes(now time.Time) {
	if p.rollsBack() {
		p.Times = &Times{From: metav1.NewTime(now), Rollback: true}
		for i := range p.Stages {
			p.Stages[i].Floors = nil
		}
		return
	}
	played := p.play(now)
	p.Times = &Times{From: metav1.NewTime(now), Partial: p.rules.partial}
	finish := now
	for i, stage := range p.Stages {
		p.Times.NoFinish = cmp.Or(p.Times.NoFinish, p.blockOn(i))
		for j := range stage.Waves {
			w := &stage.Waves[j]
			w.WaveTimes = played.timesOf(w.Clusters)
			if len(w.Stuck) > 0 {
				p.Times.NoFinish = cmp.Or(p.Times.NoFinish, wording.Few(w.Stuck[0].Clusters)+": "+w.Stuck[0].Cause)
			}
		}
		if end := played.stages[i].End; end.After(finish) {
			finish = end
		}
	}
	if slices.ContainsFunc(p.Stages, p.lacksAuthor) {
		p.warn("it names no author, and will wait for one; set the annotation %s to the user name of whoever applies it",
			v1alpha1.AuthorAnnotation)
	}
	if p.Times.NoFinish == "" {
		p.Times.EarliestFinish = new(metav1.NewTime(finish))
	}
}

func (c *course) timesOf(names []string) (times WaveTimes) {
	var starts []time.Time
	for _, name := range names {
		flight := c.clusters[name]
		switch {
		case flight.Stuck != "":
			i := slices.IndexFunc(times.Stuck, func(w Wait) bool { return w.Cause == flight.Stuck })
			if i < 0 {
				i = len(times.Stuck)
				times.Stuck = append(times.Stuck, Wait{Cause: flight.Stuck})
			}
			times.Stuck[i].Clusters = append(times.Stuck[i].Clusters, name)
		case !flight.Start.IsZero():
			starts = append(starts, flight.Start)
			if delay := delayText(flight.Delay); delay != "" && !slices.Contains(times.DelayedBy, delay) {
				times.DelayedBy = append(times.DelayedBy, delay)
			}
		}
	}
	if len(starts) == 0 {
		return times
	}
	times.EarliestStart = new(metav1.NewTime(slices.MinFunc(starts, time.Time.Compare)))
	if last := slices.MaxFunc(starts, time.Time.Compare); last.After(times.EarliestStart.Time) {
		times.LastStart = new(metav1.NewTime(last))
	}
	return times
}

func delayText(delay timetable.Delay) string {
	switch delay.Kind {
	case timetable.Closed:
		return "policy " + delay.Policy + " to open"
	case timetable.Budget:
		return "a slot of policy " + delay.Policy
	case timetable.Dependency:
		return "its dependencies"
	default:
		return ""
	}
}
