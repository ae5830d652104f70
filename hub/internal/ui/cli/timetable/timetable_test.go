package timetable_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/timetable"
)

var begin = time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)

func openDaily(hour, hours int) *policy.Class {
	text := fmt.Sprintf(`spec: {windows: [{start: "0 %d * * *", duration: %dh}]}`, hour, hours)
	return policy.NewBook([]v1alpha1.RolloutPolicy{fixture.Decode[v1alpha1.RolloutPolicy](text)}).Bind(policy.Subject{}, nil).ClassOf("")
}

// flight is a cluster with what goes before it.
type flight struct {
	*timetable.Cluster
	stage   *timetable.Stage
	earlier []*timetable.Cluster
}

func randomRollout(r *rand.Rand) (stages []*timetable.Stage, flights []flight) {
	hours := func(below int) time.Duration { return time.Duration(r.IntN(below)) * time.Hour }
	classes := []*policy.Class{nil, openDaily(r.IntN(24), 1+r.IntN(6)), openDaily(r.IntN(24), 1+r.IntN(12))}
	limits := []*budget.Limit{{Clusters: 1 + r.IntN(4)}, {Clusters: 1}, {Clusters: 2}}
	for i := range 1 + r.IntN(3) {
		s := &timetable.Stage{Concurrency: 1 + r.IntN(4), Flight: time.Hour + hours(3), Gates: hours(2)}
		if i > 0 && r.IntN(2) == 0 {
			s.After = []*timetable.Stage{stages[i-1]}
		}
		for range 1 + r.IntN(3) {
			var phase []*timetable.Cluster
			for range 1 + r.IntN(4) {
				c := &timetable.Cluster{Class: classes[r.IntN(3)], Limits: limits[r.IntN(2) : 1+r.IntN(3)], NotBefore: begin.Add(hours(9))}
				phase = append(phase, c)
				flights = append(flights, flight{Cluster: c, stage: s, earlier: slices.Concat(s.Phases...)})
			}
			s.Phases = append(s.Phases, phase)
		}
		stages = append(stages, s)
	}
	return stages, flights
}

// mayStart goes by the times that all the others were given.
func (f flight) mayStart(now time.Time, all []flight) bool {
	flying := func(counts func(flight) bool) (n int) {
		for _, other := range all {
			if other.Cluster != f.Cluster && !other.Start.After(now) && other.End.After(now) && counts(other) {
				n++
			}
		}
		return n
	}
	full := func(limit *budget.Limit) bool {
		return flying(func(other flight) bool { return slices.Contains(other.Limits, limit) }) >= limit.Clusters
	}
	return !now.Before(f.NotBefore) && (f.Class == nil || f.Class.ClosureAt(now, nil) == nil) && !slices.ContainsFunc(f.Limits, full) &&
		flying(func(other flight) bool { return other.stage == f.stage }) < f.stage.Concurrency &&
		!slices.ContainsFunc(f.stage.After, func(s *timetable.Stage) bool { return s.End.After(now) }) &&
		!slices.ContainsFunc(f.earlier, func(c *timetable.Cluster) bool { return c.End.Add(f.stage.Gates).After(now) })
}

func TestEachClusterStartsAsSoonAsEveryRuleLetsIt(t *testing.T) {
	for seed := range uint64(300) {
		stages, flights := randomRollout(rand.New(rand.NewPCG(seed, 0)))
		timetable.Play(stages, begin)
		for i, f := range flights {
			soonest := begin
			for !f.mayStart(soonest, flights) && soonest.Before(begin.AddDate(0, 3, 0)) {
				soonest = soonest.Add(time.Hour)
			}
			if !f.Start.Equal(soonest) || f.stage.End.Before(f.End.Add(f.stage.Gates)) {
				t.Fatalf("seed %d: cluster %d starts at %s, and could at %s; its stage ends at %s", seed, i, f.Start, soonest, f.stage.End)
			}
		}
	}
}

func TestAClusterThatNeverStartsHoldsOnlyWhatComesAfterIt(t *testing.T) {
	g := NewWithT(t)
	stuck, beside, behind := &timetable.Cluster{Stuck: "for ever"}, &timetable.Cluster{}, &timetable.Cluster{}
	stage := &timetable.Stage{Concurrency: 1, Phases: [][]*timetable.Cluster{{stuck, beside}, {behind}}}
	later := &timetable.Stage{After: []*timetable.Stage{stage}}
	timetable.Play([]*timetable.Stage{later, stage}, begin)
	g.Expect(beside.Start).To(Equal(begin))
	g.Expect([]time.Time{stuck.Start, behind.Start, stage.End, later.End}).To(HaveEach(BeZero()))
}

func BenchmarkTenThousandClustersThroughOneSlot(b *testing.B) {
	class, limits := openDaily(22, 6), []*budget.Limit{{Clusters: 1}}
	for b.Loop() {
		phase := make([]*timetable.Cluster, 10_000)
		for i := range phase {
			phase[i] = &timetable.Cluster{Class: class, Limits: limits}
		}
		timetable.Play([]*timetable.Stage{{Concurrency: len(phase), Flight: time.Minute, Phases: [][]*timetable.Cluster{phase}}}, begin)
	}
}
