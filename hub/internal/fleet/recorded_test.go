package fleet_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

var (
	rerecord = flag.Bool("record", false, "Rewrite testdata/decisions.txt, after a change that is meant to decide otherwise.")
	traced   = flag.String("trace", "", "Print every decision of one run, such as 'rollout 17'.")
)

const (
	recordFile   = "testdata/decisions.txt"
	seedsPerLine = 20
)

// recordedRuns each write what the planner decides for one seed.
var recordedRuns = []struct {
	name  string
	seeds uint64
	run   func(t *testing.T, seed uint64, trace io.Writer)
}{
	{"rollout", 2000, func(t *testing.T, seed uint64, trace io.Writer) {
		s := newStorm(t, seed, plantedBug{})
		s.trace = trace
		s.Expect(s.run()).Error().NotTo(HaveOccurred())
	}},
	{"troubled", 1600, func(t *testing.T, seed uint64, trace io.Writer) {
		s := newTroubledStorm(t, seed)
		s.trace = trace
		s.Expect(s.run()).Error().NotTo(HaveOccurred())
	}},
	{"fleet", 200, func(t *testing.T, seed uint64, trace io.Writer) {
		s := newSimulation(t, seed)
		s.trace = trace
		s.run()
	}},
}

// A change that only moves code must leave the record as it is. To see what differs, run -trace before and after it.
func TestThePlannerDecidesAsRecorded(t *testing.T) {
	var lines []string
	for _, runs := range recordedRuns {
		for first := uint64(0); first < runs.seeds; first += seedsPerLine {
			line := fmt.Sprint(runs.name, " ", first)
			for seed := first; seed < first+seedsPerLine; seed++ {
				digest := sha256.New()
				trace := io.Writer(digest)
				if *traced == fmt.Sprint(runs.name, " ", seed) {
					trace = io.MultiWriter(digest, os.Stdout)
				}
				runs.run(t, seed, trace)
				line += fmt.Sprintf(" %x", digest.Sum(nil)[:3])
			}
			lines = append(lines, line)
		}
	}
	g := NewWithT(t)
	if *rerecord {
		g.Expect(os.WriteFile(recordFile, []byte(strings.Join(lines, "\n")+"\n"), 0o644)).To(Succeed())
	}
	recorded, err := os.ReadFile(recordFile)
	g.Expect(err).NotTo(HaveOccurred())
	recordedLines := strings.Split(strings.TrimSpace(string(recorded)), "\n")
	g.Expect(recordedLines).To(HaveLen(len(lines)))
	for i, line := range lines {
		g.Expect(strings.Fields(line)).To(Equal(strings.Fields(recordedLines[i])), "each digest is that of the next seed")
	}
}

// decideNow is Plan, with a line in the trace if there is one.
func (w *world) decideNow() fleet.Decision {
	decision := fleet.Plan(w.Facts, w.now)
	if w.trace == nil {
		return decision
	}
	var calls []string
	for _, call := range decision.Calls {
		calls = append(calls, fmt.Sprint(call.ID, call.Scope.GroupClusters, call.Scope.UpdatedClusters))
	}
	entry := struct {
		Status, Completion             *v1alpha1.FleetRolloutStatus
		Orders                         []fleet.Order
		Calls, Spent, Obsolete, Unused []string
		RecheckAfter                   string
	}{
		recordable(&decision.Status), recordable(decision.Completion), decision.Orders,
		calls, decision.Spent, decision.Obsolete, decision.Unused, decision.RecheckAfter.String(),
	}
	w.Expect(json.NewEncoder(w.trace).Encode(entry)).To(Succeed())
	return decision
}

// recordable leaves out the times that conditions take from the real clock.
func recordable(full *v1alpha1.FleetRolloutStatus) *v1alpha1.FleetRolloutStatus {
	if full == nil {
		return nil
	}
	status := full.DeepCopy()
	for i := range status.Conditions {
		if status.Conditions[i].Type != v1alpha1.ConditionPaused {
			status.Conditions[i].LastTransitionTime = metav1.Time{}
		}
	}
	return status
}
