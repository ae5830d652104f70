package traffic_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// shares has the percent of each revision of each group, which is named as "web" or "web@tag".
type shares = map[string]map[string]int32

type pace struct {
	StepPercent int32
	StepSeconds float64
}

type table struct {
	Timelines []struct {
		Name            string
		DurationSeconds float64
		Reconciles      []struct {
			At                     float64
			Goal, WantSplit        shares
			RoutingReady, WantDone bool
			WantPace               map[string]pace
			WantNextStepAt         float64
		}
		WantRemainingSteps []struct {
			At    float64
			Split shares
		}
	}
	Validate []struct {
		Groups []struct {
			Percent, StepPercent int32
			RevisionPercents     []int32
		}
		WantValid bool
	}
}

func load(g Gomega) (t table) {
	raw, err := os.ReadFile("testdata/traffic-steps.json")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Unmarshal(raw, &t)).To(Succeed())
	g.Expect(len(t.Timelines) * len(t.Validate)).NotTo(BeZero())
	return t
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// clock returns the zero time for 0, which stands for none.
func clock(s float64) time.Time {
	if s == 0 {
		return time.Time{}
	}
	return time.Unix(0, 0).Add(seconds(s))
}

func goalOf(s shares) (goal traffic.Groups) {
	for key, revisions := range s {
		name, tag, _ := strings.Cut(key, "@")
		for revision, percent := range revisions {
			whole := []v1alpha1.RevisionShare{{Name: revision, Percent: percent}}
			goal = append(goal, traffic.Group{Name: name, Tag: tag, Percent: percent, Revisions: whole})
		}
	}
	return goal
}

func key(g traffic.Group) string { return strings.TrimSuffix(g.Name+"@"+g.Tag, "@") }

func sharesOf(r traffic.Groups) shares {
	s := shares{}
	for _, g := range r {
		s[key(g)] = map[string]int32{}
		for _, revision := range g.Revisions {
			s[key(g)][revision.Name] += revision.Percent
		}
	}
	return s
}

// stored returns the state as it comes back from a status.
func stored(g Gomega, r traffic.Groups) (back traffic.Groups) {
	raw, err := json.Marshal(r)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Unmarshal(raw, &back)).To(Succeed())
	return back
}

func TestSharesStepAlongEachTimeline(t *testing.T) {
	for _, c := range load(NewWithT(t)).Timelines {
		t.Run(c.Name, func(t *testing.T) {
			g, duration := NewWithT(t), seconds(c.DurationSeconds)
			var state, goal traffic.Groups
			var wakeAt time.Time
			for _, r := range c.Reconciles {
				state = stored(g, state)
				if r.Goal != nil {
					goal = goalOf(r.Goal)
				}
				if r.RoutingReady {
					state = state.ObserveReady(duration, clock(r.At))
				}
				state, wakeAt = state.Step(goal, duration, clock(r.At))
				g.Expect(sharesOf(state)).To(Equal(r.WantSplit), "at %v", r.At)
				g.Expect(wakeAt).To(BeTemporally("~", clock(r.WantNextStepAt), time.Millisecond), "at %v", r.At)
				split := slices.ContainsFunc(state, func(group traffic.Group) bool { return len(group.Revisions) > 1 })
				g.Expect(!split).To(Equal(r.WantDone), "at %v", r.At)
				for _, group := range state {
					if want := r.WantPace[key(group)]; r.WantPace != nil {
						g.Expect(group.StepPercent).To(Equal(want.StepPercent), "at %v", r.At)
						g.Expect(group.StepInterval.Duration).To(BeNumerically("~", seconds(want.StepSeconds), time.Millisecond), "at %v", r.At)
					}
				}
			}
			for _, want := range c.WantRemainingSteps {
				g.Expect(wakeAt).To(BeTemporally("~", clock(want.At), time.Millisecond))
				state, wakeAt = stored(g, state).Step(goal, duration, wakeAt)
				g.Expect(sharesOf(state)).To(Equal(want.Split), "at %v", want.At)
			}
			g.Expect(wakeAt).To(BeZero())
		})
	}
}

func TestOnlySoundStoredGroupsAreValid(t *testing.T) {
	g := NewWithT(t)
	for row, c := range load(g).Validate {
		var state traffic.Groups
		for _, group := range c.Groups {
			state = append(state, traffic.Group{Percent: group.Percent, StepPercent: group.StepPercent})
			for _, percent := range group.RevisionPercents {
				last := &state[len(state)-1]
				last.Revisions = append(last.Revisions, v1alpha1.RevisionShare{Percent: percent})
			}
		}
		g.Expect(state.Valid()).To(Equal(c.WantValid), "row %d", row)
	}
}

func TestAGoalThatChangesInMidRolloutIsFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		v1, v2, step int32
		goal         map[string]int32
		want         []v1alpha1.RevisionShare
		wantStep     int32
	}{
		"a share cut to what the newest has is done": {
			74, 26, 25, map[string]int32{"v2": 26}, []v1alpha1.RevisionShare{{Name: "v2", Percent: 26}}, 0,
		},
		"a share cut below the step caps the step": {
			99, 1, 42, map[string]int32{"v2": 30}, []v1alpha1.RevisionShare{{Name: "v1", Percent: 29}, {Name: "v2", Percent: 1}}, 30,
		},
		"a revision that returns is listed once": {
			74, 26, 25, map[string]int32{"v1": 100}, []v1alpha1.RevisionShare{{Name: "v2", Percent: 25}, {Name: "v1", Percent: 75}}, 0,
		},
		"a negative percent is discarded": {
			110, -10, 25, map[string]int32{"v2": 100}, []v1alpha1.RevisionShare{{Name: "v2", Percent: 100}}, 0,
		},
	} {
		g := NewWithT(t)
		revisions := []v1alpha1.RevisionShare{{Name: "v1", Percent: c.v1}, {Name: "v2", Percent: c.v2}}
		before := traffic.Groups{{Name: "web", Percent: 100, StepPercent: c.step, Revisions: revisions}}
		untouched := stored(g, before)
		after, _ := before.Step(goalOf(shares{"web": c.goal}), time.Minute, clock(1))
		g.Expect(after).To(ConsistOf(And(HaveField("Revisions", c.want), HaveField("StepPercent", c.wantStep))), name)
		g.Expect(after.Valid()).To(BeTrue(), name)
		g.Expect(before).To(Equal(untouched), name)
	}
}
