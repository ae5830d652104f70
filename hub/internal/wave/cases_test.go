package wave_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

var now = time.Date(2030, time.March, 1, 12, 0, 0, 0, time.UTC)

// waveCase is a row of testdata/waves.yaml, whose header gives the meanings.
type waveCase struct {
	Name, Why                string
	Strategy                 clusterv1alpha1.RolloutStrategy
	ClustersPerDecisionGroup intstr.IntOrString
	Groups                   []struct {
		Index    int
		Name     string
		Clusters []string
	}
	Statuses []struct {
		Cluster, Status string
		SecondsAgo      int
	}
	MayStart, LibraryAloneStarts []string
	Halted, LibraryAloneHalted   bool
}

func (c waveCase) cluster(t *testing.T, name string) wave.Cluster {
	cluster := wave.Cluster{Name: name}
	for _, status := range c.Statuses {
		if status.Cluster != name {
			continue
		}
		cluster.Since = now.Add(-time.Duration(status.SecondsAgo) * time.Second)
		switch status.Status {
		case "ToApply":
		case "Progressing":
			cluster.State = wave.Progressing
		case "Succeeded":
			// To OCM this is the start of the soak.
			cluster.State = wave.Soaking
		case "Failed", "TimeOut":
			cluster.State = wave.Failed
		case "Skip":
			cluster.Absence = wave.Left
		default:
			t.Fatalf("unknown status %q", status.Status)
		}
	}
	return cluster
}

// plan takes the hub's steps. An error from any of them starts nothing.
func (c waveCase) plan(t *testing.T) (wave.Result, error) {
	strategy, err := wave.ParseStrategy(c.Strategy, strategyPath)
	if err != nil {
		return wave.Result{}, err
	}
	var pages []clusterv1beta1.PlacementDecision
	for _, group := range c.Groups {
		p := page(group.Index, group.Name, group.Clusters...)
		if group.Index < 0 {
			delete(p.Labels, clusterv1beta1.DecisionGroupIndexLabel)
		}
		pages = append(pages, p)
	}
	decisions, err := wave.Track(&clusterv1beta1.Placement{}, pages)
	if err != nil {
		return wave.Result{}, err
	}
	stage := wave.Stage{Strategy: strategy, ClustersPerGroup: c.ClustersPerDecisionGroup, Groups: map[wave.GroupKey][]wave.Cluster{}}
	for key, names := range decisions {
		for name := range names {
			stage.Groups[key] = append(stage.Groups[key], c.cluster(t, name))
		}
	}
	return wave.Plan(stage, now)
}

func TestWaveCases(t *testing.T) {
	g := NewWithT(t)
	raw, err := os.ReadFile("testdata/waves.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	var cases []waveCase
	g.Expect(yaml.UnmarshalStrict(raw, &cases)).To(Succeed())
	g.Expect(cases).NotTo(BeEmpty())

	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			result, err := c.plan(t)
			slices.Sort(result.Start)
			if !slices.Equal(result.Start, c.MayStart) || result.Halted != c.Halted {
				t.Errorf("%s\nstarts %v, halted %t, error %v\nwant %v, halted %t", c.Why, result.Start, result.Halted, err, c.MayStart, c.Halted)
			}
		})
	}
}

func TestReviewReachesEveryClusterOfALargeStage(t *testing.T) {
	g := NewWithT(t)
	strategy, err := parse(t,
		`{type: Progressive, progressive: {maxConcurrency: 1000, maxFailures: 100%, progressDeadline: 1m, minSuccessTime: 30s}}`)
	g.Expect(err).NotTo(HaveOccurred())
	kinds := []wave.Cluster{
		{State: wave.Progressing, Since: now.Add(-time.Minute)},
		{State: wave.Progressing, Since: now.Add(-50 * time.Second)},
		{State: wave.Soaking, Since: now.Add(-30 * time.Second)},
		{State: wave.Soaking, Since: now.Add(-23 * time.Second)},
		{State: wave.Idle},
	}
	var clusters []wave.Cluster
	names := make([][]string, len(kinds))
	for i := range 1000 {
		c := kinds[i%len(kinds)]
		c.Name = fmt.Sprintf("c%04d", i)
		clusters, names[i%len(kinds)] = append(clusters, c), append(names[i%len(kinds)], c.Name)
	}

	result, err := wave.Plan(wave.Stage{Strategy: strategy, Groups: map[wave.GroupKey][]wave.Cluster{{}: clusters}}, now)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Overdue).To(Equal(names[0]))
	g.Expect(result.Soaked).To(Equal(names[2]))
	g.Expect(slices.Sorted(slices.Values(result.Start))).To(Equal(names[4]))
	g.Expect(result.RecheckAfter).To(Equal(7 * time.Second))
}
