// Package changecontrol is only tests: a simulator of a whole hub, with many rollouts under the same RolloutPolicies.
//
// The world is the clusters, the rollouts and the policies as they really are, and the story is what befalls them. The hub
// runs the real planner, book and ledger as the controller does. The referee calls none of those.
package changecontrol

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"testing"
	"time"
)

var (
	cases = flag.Uint64("cases", 300, "How many random hubs to simulate.")
	trace = flag.Int64("trace", -1, "Simulate only this seed, and print each step.")
)

// situations must each be reached, or the cases would prove nothing about them.
var situations = []string{
	"20 rollouts", "restart", "restart with a waiter", "lost write", "conflict", "overtaken by a policy", "overtaken by a closing",
	"two passes with starts", "hold Closed", "hold Suspended", "hold InvalidPolicy", "hold UnknownZone", "hold NoWindow", "hold Budget",
	"hold Dependency", "hold DependencyCycle", "hold Approval", "hold UnknownAuthor", "hold InstallApproval",
	"start in a window", "start on a day when the clocks change", "start past a closed cluster", "start after a dependency",
	"start on an approval floor", "start through broken glass", "start in a freed slot",
	"start after a mandatory group", "start after a stage", "install", "returner", "changed inputs", "handover without a slot",
	"superseded in flight", "soak floor", "removal", "pruning", "paused by a stop switch", "deadline",
	"skipped in flight", "rollback while closed", "rollback without a slot", "older waiter could not start", "older waiter kept its slot",
	"end Succeeded", "end Halted", "end RolledBack", "end AwaitingDependency", "end DependencyCycle",
}

// simulation is one case.
type simulation struct {
	world
	hub    hub
	random *rand.Rand
	now    time.Time
	bug    plantedBug
	// calm is true once nothing more goes wrong.
	calm bool
	// turns counts the places that the referee has given out in its queue.
	turns int

	reached   map[string]int
	complaint string
	// trace is nil unless each step is to be printed.
	trace io.Writer
}

func TestRandomHubs(t *testing.T) {
	reached := map[string]int{}
	if *trace >= 0 {
		s := newSimulation(uint64(*trace), plantedBug{}, reached)
		s.trace = os.Stdout
		s.run()
		if s.complaint != "" {
			t.Error(s.complaint)
		}
		return
	}
	for seed, failures := uint64(0), 0; seed < *cases && failures < 20; seed++ {
		s := newSimulation(seed, plantedBug{}, reached)
		s.run()
		if s.complaint != "" {
			t.Errorf("-trace %d: %s", seed, s.complaint)
			failures++
		}
	}
	t.Logf("%d cases, %d rollouts, %d passes, %d starts", *cases, reached["rollout"], reached["pass"], reached["start"])
	for _, situation := range situations {
		t.Logf("%7d %s", reached[situation], situation)
		if reached[situation] == 0 {
			t.Errorf("no case reaches %q", situation)
		}
	}
}

func newSimulation(seed uint64, bug plantedBug, reached map[string]int) *simulation {
	s := &simulation{random: rand.New(rand.NewPCG(seed, 0)), bug: bug, reached: reached}
	s.now = oneOf(s, firstDays...).Add(time.Duration(s.random.IntN(int(day/tick))) * tick)
	s.populate()
	return s
}

func (s *simulation) reach(situation string) { s.reached[situation]++ }

func (s *simulation) reachIf(so bool, situation string) {
	if so {
		s.reach(situation)
	}
}

// complain keeps the first complaint, which ends the case.
func (s *simulation) complain(r *rollout, format string, args ...any) {
	if s.complaint == "" {
		s.complaint = r.Name + ": " + fmt.Sprintf(format, args...)
		s.tell("%s", s.complaint)
	}
}

func (s *simulation) tell(format string, args ...any) {
	if s.trace != nil {
		fmt.Fprintln(s.trace, s.now.Format("Mon 15:04:05.000"), fmt.Sprintf(format, args...))
	}
}

func oneOf[T any](s *simulation, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *simulation) oneIn(n int) bool { return s.random.IntN(n) == 0 }
