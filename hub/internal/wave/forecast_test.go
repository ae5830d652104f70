package wave_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

func TestForecastIsWhatPlanThenDoes(t *testing.T) {
	g := NewWithT(t)
	strategies := []string{
		`{type: All}`,
		`{type: ProgressivePerGroup}`,
		`{type: ProgressivePerGroup, progressivePerGroup: {mandatoryDecisionGroups: [{groupIndex: 1}]}}`,
		`{type: Progressive, progressive: {maxConcurrency: 3}}`,
		`{type: Progressive, progressive: {maxConcurrency: 20%, mandatoryDecisionGroups: [{groupIndex: 1}]}}`,
	}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		written := fixture.Decode[clusterv1alpha1.RolloutStrategy](strategies[random.IntN(len(strategies))])
		strategy, err := wave.ParseStrategy(written, field.NewPath("s"))
		g.Expect(err).NotTo(HaveOccurred())
		stage := wave.Stage{Strategy: strategy, GroupByGroup: random.IntN(3) == 0, Groups: map[wave.GroupKey][]wave.Cluster{}}
		for i := range 4 + random.IntN(30) {
			key := wave.GroupKey{GroupIndex: int32(min(i, random.IntN(4)))}
			if i == 1 {
				key.GroupIndex = 1
			}
			stage.Groups[key] = append(stage.Groups[key], wave.Cluster{Name: fmt.Sprint("c", i)})
		}
		steps, err := wave.Forecast(stage)
		g.Expect(err).NotTo(HaveOccurred())
		for _, step := range append(steps, wave.Step{}) {
			result, err := wave.Plan(stage, time.Now())
			g.Expect(result.Start, err).To(ConsistOf(step.Clusters), "seed %d", seed)
			for _, clusters := range stage.Groups {
				for i, c := range clusters {
					if slices.Contains(step.Clusters, c.Name) {
						clusters[i].State = wave.Succeeded
					}
				}
			}
		}
	}
}
