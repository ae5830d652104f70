package judge_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/pkg/judge"
)

var (
	usual = judge.Test{Tolerance: 1.5}
	noon  = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

	good      = counts(3, 600, 27, 5400)
	smallBad  = counts(1, 60, 3, 540)
	tiny      = counts(0, 1, 0, 9)
	flawless  = counts(0, 1e15, 1e13, 1e15)
	noEvents  = counts(0, 600, 0, 5400)
	onlyOnNew = counts(30, 60, 0, 540)
)

func counts(newEvents, newTotal, oldEvents, oldTotal float64) judge.Counts {
	return judge.Counts{NewEvents: newEvents, NewTotal: newTotal, OldEvents: oldEvents, OldTotal: oldTotal}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func minute(n int, c judge.Counts) judge.Sample {
	end := noon.Add(time.Duration(n) * time.Minute)
	return judge.Sample{Start: end.Add(-time.Minute), End: end, Counts: c}
}

func after(test judge.Test, minutes int, c judge.Counts) (e judge.Evidence) {
	for n := range minutes {
		e = must(test.Add(e, minute(n+1, c)))
	}
	return e
}

func clusterNames(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("cluster", i+1))
	}
	return names
}

func fleetOf(n int, e judge.Evidence) map[string]judge.Evidence {
	fleet := map[string]judge.Evidence{}
	for _, name := range clusterNames(n) {
		fleet[name] = e
	}
	return fleet
}

func TestOneClusterDecidesAlone(t *testing.T) {
	for name, c := range map[string]struct {
		minutes  int
		counts   judge.Counts
		verdict  judge.Verdict
		sentence string
	}{
		"the same rate":   {3, good, judge.Pass, "errors: 1 times the old pods' (9 in 1,800 against 81 in 16,200; 1 cluster, 3 min)"},
		"two intervals":   {2, onlyOnNew, judge.Undecided, "a verdict would take about 60 more requests"},
		"one interval":    {1, good, judge.Undecided, "too few intervals or clusters have traffic"},
		"only new events": {3, onlyOnNew, judge.Fail, "errors: only on the new pods (90 in 180 against 0 in 1,620;"},
		"no events":       {8, noEvents, judge.Pass, "errors: none on either side (0 in 4,800"},
		"little traffic":  {30, tiny, judge.Undecided, "a verdict would take about 4,600 more requests to the new pods"},
		"fractions":       {3, counts(1.33, 600.4, 26.67, 5400.2), judge.Pass, "0.45 times the old pods' (4 in 1,801 against 80 in 16,201"},
		"no old pods":     {30, counts(0, 1e6, 0, 0), judge.Undecided, "no interval had requests to both"},
		"no new pods":     {30, counts(0, 0, 50, 1e4), judge.Undecided, "no interval had requests to both"},
		"hours":           {180, good, judge.Pass, "1 cluster, 3 h)"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			e := after(usual, c.minutes, c.counts)
			for _, result := range []judge.Result{must(usual.Alone(e)), must(usual.Pool(fleetOf(1, e)))} {
				g.Expect(result.Verdict).To(Equal(c.verdict))
				g.Expect(result.Sentence("errors")).To(ContainSubstring(c.sentence))
			}
		})
	}
}

func TestAVersionJustWithinALargeTolerancePasses(t *testing.T) {
	test := judge.Test{Tolerance: 10}
	NewWithT(t).Expect(must(test.Alone(after(test, 10, counts(29, 600, 27, 5400)))).Verdict).To(Equal(judge.Pass))
}

func TestTheTrafficThatAVerdictWouldTakeIsAboutRight(t *testing.T) {
	for _, c := range []judge.Counts{smallBad, counts(0.3, 60, 2.7, 540), counts(0, 60, 0, 540)} {
		estimate := must(usual.Alone(after(usual, 8, c))).MoreRequests
		minutes := 8
		for must(usual.Alone(after(usual, minutes, c))).Verdict == judge.Undecided {
			minutes++
		}
		taken := float64(minutes-8) * c.NewTotal
		NewWithT(t).Expect(estimate).To(BeNumerically("~", taken, taken/2))
	}
}

func TestThePoolFailsWhatNoClusterCould(t *testing.T) {
	g := NewWithT(t)
	test := judge.Test{Tolerance: 1.5, Clusters: 20}
	fleet := fleetOf(20, after(test, 3, smallBad))
	fleet["cluster7"] = after(test, 3, counts(3, 60, 3, 540))
	fleet["cluster9"] = after(test, 3, counts(2, 60, 3, 540))
	for _, e := range fleet {
		g.Expect(must(test.Alone(e)).Verdict).To(Equal(judge.Undecided))
	}
	result := must(test.Pool(fleet))
	g.Expect(result.Verdict).To(Equal(judge.Fail))
	g.Expect(result.Heaviest).To(Equal([]string{"cluster7", "cluster9", "cluster1"}))
	g.Expect(result.Sentence("errors")).To(Equal("errors: 3.5 times the old pods' (69 in 3,600 against 180 in 32,400; 20 clusters, 3 min)"))
}

func TestOneBrokenClusterFailsAloneAndFailsAHealthyFleet(t *testing.T) {
	g := NewWithT(t)
	test := judge.Test{Tolerance: 1.5, Clusters: 1000}
	fleet := fleetOf(1000, after(test, 5, good))
	fleet["cluster500"] = after(test, 5, onlyOnNew)
	g.Expect(must(test.Alone(fleet["cluster500"])).Verdict).To(Equal(judge.Fail))
	g.Expect(test.Pool(fleet)).To(And(HaveField("Verdict", judge.Fail), HaveField("Heaviest", ConsistOf("cluster500"))))
}

func TestMoreClustersAndComparisonsRaiseTheBar(t *testing.T) {
	g := NewWithT(t)
	e := after(usual, 6, counts(9, 600, 27, 5400))
	g.Expect(usual.Alone(e)).To(HaveField("Verdict", judge.Fail))
	g.Expect(judge.Test{Tolerance: 1.5, Clusters: 20}.Alone(e)).To(HaveField("Verdict", judge.Undecided))
	g.Expect(judge.Test{Tolerance: 1.5, Comparisons: 16}.Alone(e)).To(HaveField("Verdict", judge.Undecided))
}

func TestUnlikeClustersDoNotFoolTheRatio(t *testing.T) {
	g := NewWithT(t)
	result := must(usual.Pool(map[string]judge.Evidence{
		"noisy": after(usual, 5, counts(450, 9000, 50, 1000)), "quiet": after(usual, 5, counts(2, 1000, 18, 9000)),
	}))
	g.Expect(result.Verdict).To(Equal(judge.Pass))
	g.Expect(result.Sentence("errors")).To(HavePrefix("errors: 1 times the old pods' (2,260 in 50,000 against 340 in 50,000;"))
}

func TestOneClusterNeitherPassesNorShieldsTheOthers(t *testing.T) {
	g := NewWithT(t)
	test := judge.Test{Tolerance: 1.5, Clusters: 21}
	liar := after(test, 1000, flawless)
	g.Expect(test.Alone(liar)).To(HaveField("Verdict", judge.Pass))
	g.Expect(test.Pool(fleetOf(1, liar))).To(HaveField("Verdict", judge.Undecided))
	for others, verdict := range map[judge.Counts]judge.Verdict{tiny: judge.Undecided, smallBad: judge.Fail, good: judge.Pass} {
		fleet := fleetOf(20, after(test, 5, others))
		fleet["liar"] = liar
		g.Expect(test.Pool(fleet)).To(HaveField("Verdict", verdict))
	}
}

func TestARepeatCountsOnceAndARestartResumes(t *testing.T) {
	g := NewWithT(t)
	var e judge.Evidence
	c := counts(1.0/3, 600.1, 27.7, 5400.3)
	for n := 1; n <= 10; n++ {
		stored := must(json.Marshal(e))
		g.Expect(len(stored)).To(BeNumerically("<", 1024))
		e = judge.Evidence{}
		g.Expect(json.Unmarshal(stored, &e)).To(Succeed())
		for _, again := range []int{n, n, 1} {
			e = must(usual.Add(e, minute(again, c)))
		}
	}
	g.Expect(e).To(Equal(after(usual, 10, c)))
	g.Expect(e.Through()).To(Equal(noon.Add(10 * time.Minute)))
}

func TestABadSampleIsAnErrorAndNoEvidence(t *testing.T) {
	before := after(usual, 3, good)
	for message, sample := range map[string]judge.Sample{
		"newEvents is negative: -1":               minute(4, counts(-1, 1, 0, 1)),
		"newTotal is NaN":                         minute(4, counts(0, math.NaN(), 0, 1)),
		"oldTotal is infinite":                    minute(4, counts(0, 1, 0, math.Inf(1))),
		"oldTotal is more than 1e+15":             minute(4, counts(0, 1, 0, 1e300)),
		"oldEvents is more than oldTotal: 2 in 1": minute(4, counts(0, 1, 2, 1)),
		"overlaps the last":                       {Start: noon, End: noon.Add(time.Hour), Counts: good},
		"ends before it starts":                   {Start: noon.Add(2 * time.Hour), End: noon.Add(time.Hour), Counts: good},
	} {
		e, err := usual.Add(before, sample)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(message)))
		NewWithT(t).Expect(e).To(Equal(before))
	}
}

func TestSettingsAndStoredEvidenceAreChecked(t *testing.T) {
	g := NewWithT(t)
	for _, test := range []judge.Test{{}, {Tolerance: math.NaN()}, {Tolerance: 101}, {Tolerance: 1, Clusters: -1}} {
		g.Expect(test.Pool(nil)).Error().To(HaveOccurred())
	}
	other := after(judge.Test{Tolerance: 2}, 3, onlyOnNew)
	g.Expect(usual.Alone(other)).Error().To(MatchError("the evidence is for a tolerance of 2, and not 1.5"))
	g.Expect(usual.Pool(fleetOf(1, other))).To(And(HaveField("Verdict", judge.Undecided), HaveField("Ignored", ConsistOf("cluster1"))))
	for _, fields := range []string{`"pass":1e300`, `"weight":-1`, `"scatter":1`, `"intervals":1`, `"last":{"newEvents":1}`} {
		g.Expect(new(judge.Evidence).UnmarshalText([]byte(`{"tolerance":1.5,` + fields + `}`))).To(MatchError(HavePrefix("invalid evidence")))
	}
}

func FuzzNoReportPassesOrShieldsTheOthers(f *testing.F) {
	f.Add(must(after(usual, 5, flawless).MarshalText()))
	f.Add([]byte(`{"tolerance":1.5,"intervals":9,"last":{"newTotal":1,"oldTotal":1},` +
		`"fail":[-1e30,0,0,0,0],"pass":1e30,"degrees":1,"weight":1e-162}`))
	quiet, bad := fleetOf(20, after(usual, 5, tiny)), fleetOf(20, after(usual, 5, smallBad))
	f.Fuzz(func(t *testing.T, text []byte) {
		var e judge.Evidence
		if e.UnmarshalText(text) != nil {
			return
		}
		quiet["liar"], bad["liar"] = e, e
		NewWithT(t).Expect(usual.Pool(quiet)).NotTo(HaveField("Verdict", judge.Pass))
		NewWithT(t).Expect(usual.Pool(bad)).To(HaveField("Verdict", judge.Fail))
	})
}

func BenchmarkPoolOf1000Clusters(b *testing.B) {
	fleet := fleetOf(1000, after(usual, 5, good))
	for b.Loop() {
		must(usual.Pool(fleet))
	}
}
