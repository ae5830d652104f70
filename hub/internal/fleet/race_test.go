package fleet_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// race is the operators of a storm, who make several requests at once.
type race struct {
	random *rand.Rand
	// specs has every request that was made, by name, and answers has them in the order of their answers.
	specs   map[string]requestSpec
	answers []v1alpha1.AnsweredRequest
}

func newRacingStorm(t *testing.T, seed uint64, bug plantedBug) *storm {
	s := newStorm(t, seed, bug)
	s.race = &race{random: rand.New(rand.NewPCG(seed, 11)), specs: map[string]requestSpec{}}
	return s
}

func TestRacingRequestsEachTakeEffectOrAreRefused(t *testing.T) {
	g := NewWithT(t)
	seen := map[string]int{}
	for seed := range *rollouts / 4 {
		s := newRacingStorm(t, seed, plantedBug{})
		g.Expect(s.run()).Error().NotTo(HaveOccurred(), "seed %d", seed)
		g.Expect(s.race.answers).To(HaveLen(len(s.race.specs)), "seed %d leaves a request with no answer", seed)
		for _, answer := range s.race.answers {
			seen[string(answer.Result)+" "+string(answer.Reason)]++
		}
	}
	t.Log(seen)
	for _, answer := range []string{"Applied ", "Refused AttemptOver", "Refused Overtaken", "Refused AlreadyComplete", "Refused NotPossible"} {
		g.Expect(seen).To(HaveKey(answer))
	}
}

func TestRacingRequestsCatchPlantedBugs(t *testing.T) {
	for complaint, bug := range map[string]plantedBug{
		"had not seen": {misreads: func(f *fleet.Facts) {
			for i := range f.Requests {
				f.Requests[i].Spec.SeenAnswers = nil
			}
		}},
		"shows no effect": {decides: func(d *fleet.Decision) { d.Status.Actions.Paused = false }},
	} {
		caught := false
		for seed := uint64(0); seed < 2000 && !caught; seed++ {
			_, err := newRacingStorm(t, seed, bug).run()
			caught = err != nil && strings.Contains(strings.SplitN(err.Error(), "\n", 2)[0], complaint)
		}
		if !caught {
			t.Errorf("no rollout complains with %q", complaint)
		}
	}
}

// operate reports whether any operator has asked for anything.
func (s *storm) operate() bool {
	if s.race == nil || s.race.random.IntN(4) > 0 || s.Rollout.Status.Requests == nil {
		return false
	}
	r := s.race.random
	for range 2 + r.IntN(2) {
		spec := oneOf(r,
			requestSpec{Action: v1alpha1.ActionPause},
			requestSpec{Action: v1alpha1.ActionResume},
			requestSpec{Action: v1alpha1.ActionRetry},
			requestSpec{Action: v1alpha1.ActionAbort},
			requestSpec{Action: v1alpha1.ActionSkip, Clusters: []string{oneOf(r, s.sites...).name}},
			requestSpec{Action: v1alpha1.ActionUndo, Revision: 1 + r.Int64N(3)},
		)
		name := s.ask(spec)
		s.race.specs[name] = s.requestNamed(name).Spec
		s.tell(s.now, "%s asks for %s %v %d", name, spec.Action, spec.Clusters, spec.Revision)
		if spec.Action == v1alpha1.ActionAbort {
			s.noteAbort()
		}
	}
	return true
}

// checkAnswer holds a new answer against the status that has just been stored with it.
func (s *storm) checkAnswer() {
	status := s.Rollout.Status
	if s.race == nil || status.Requests == nil || int(status.Requests.Answered) == len(s.race.answers) {
		return
	}
	answer := status.Requests.Recent[len(status.Requests.Recent)-1]
	spec := s.race.specs[answer.Name]
	current := spec.AttemptID == status.Attempt.ID
	s.tell(s.now, "%s is %s: %s", answer.Name, answer.Result, answer.Message)

	tookEffect := map[v1alpha1.Action]bool{
		v1alpha1.ActionPause:  current && status.Actions.Paused,
		v1alpha1.ActionResume: current && !status.Actions.Paused,
		v1alpha1.ActionSkip:   current && len(spec.Clusters) > 0 && slices.Contains(status.Actions.SkippedClusters, spec.Clusters[0]),
		v1alpha1.ActionAbort:  status.LastAborted.ID == spec.AttemptID,
		v1alpha1.ActionRetry:  !current && status.RollbackCause == "",
		v1alpha1.ActionUndo:   !current && status.Revision == spec.Revision,
	}
	switch {
	case slices.ContainsFunc(s.race.answers, func(earlier v1alpha1.AnsweredRequest) bool { return earlier.Name == answer.Name }):
		s.complain("%s is answered twice", answer.Name)
	case answer.Reason == v1alpha1.RefusedAttemptOver && current:
		s.complain("%s is refused, though its attempt is not over", answer.Name)
	case answer.Result == v1alpha1.RequestRefused:
	case !tookEffect[spec.Action]:
		s.complain("%s is applied, but the status shows no effect", answer.Name)
	case spec.SeenAnswers != nil && slices.ContainsFunc(s.race.answers[*spec.SeenAnswers:], lasts):
		s.complain("%s ends what its author had not seen", answer.Name)
	}
	s.race.answers = append(s.race.answers, answer)
}

func lasts(answer v1alpha1.AnsweredRequest) bool {
	lasting := []v1alpha1.Action{v1alpha1.ActionPause, v1alpha1.ActionSkip, v1alpha1.ActionAbort}
	return answer.Result == v1alpha1.RequestApplied && slices.Contains(lasting, answer.Action)
}
