package survey_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/survey"
)

func surveyOf(clusters []survey.Cluster) v1alpha1.FleetRolloutStatus {
	status := v1alpha1.FleetRolloutStatus{Stages: []v1alpha1.StageStatus{{Name: "prod"}}}
	survey.Record(&status, clusters, time.Now())
	return status
}

func TestTheWorstClusterDecidesTheCondition(t *testing.T) {
	for letters, want := range map[string]struct {
		status metav1.ConditionStatus
		reason string
	}{
		"-": {"Unknown", "Unknown"}, "H-": {"True", "Healthy"}, "HN": {"Unknown", "Unknown"},
		"NU": {"False", "Unreachable"}, "UR": {"False", "Drifted"}, "RDH": {"False", "Degraded"},
	} {
		var clusters []survey.Cluster
		for _, health := range clusterstates.Health.Parse(letters, len(letters)) {
			clusters = append(clusters, survey.Cluster{Placed: true, Health: health})
		}
		status := surveyOf(clusters)
		g := NewWithT(t)
		g.Expect(status.Stages[0].ClusterHealth).To(Equal(letters))
		g.Expect(meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionHealthy)).To(
			And(HaveField("Status", want.status), HaveField("Reason", want.reason)), letters)
	}
}

// Each cluster has an image of its own, and no two neighbours are alike.
func TestTheWorstFleetOf10000StaysSmallAndSaysNothingUntrue(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 1))
	clusters := make([]survey.Cluster, 10_000)
	revisions, images := make([]int64, len(clusters)), make([]string, len(clusters))
	for i := range clusters {
		name := fmt.Sprintf("cluster%05d", i)
		revisions[i], images[i] = 1+random.Int64N(5), name+".example.com/"+strings.Repeat("w", random.IntN(400))
		clusters[i] = survey.Cluster{
			Name: name, Placed: i < 9000, Health: clusterstates.WorstFirst[i%4], Cause: strings.Repeat("x", 2000),
			Runs: survey.NewContent(sets.New(revisions[i]), sets.New(images[i])),
		}
	}
	status := surveyOf(clusters)
	raw, err := json.Marshal(status)
	g.Expect(len(raw), err).To(BeNumerically("<", 64<<10))
	g.Expect(status.Health.HealthCounts).To(Equal(v1alpha1.HealthCounts{Degraded: 2500, Drifted: 2500, Unreachable: 2500, Unknown: 2500}))
	g.Expect(status.Running.Revisions).To(Equal("1,2,3,4,5"))

	indexes := clusterstates.Sets.Parse(status.Stages[0].ClusterSets, 9000)
	g.Expect(indexes).To(HaveLen(9000))
	for i, index := range indexes {
		set := status.Running.Sets[index]
		if !slices.Equal(set.Revisions, revisions[i:i+1]) || !set.ImagesOmitted && !slices.Equal(set.Images, images[i:i+1]) {
			t.Fatalf("%s runs revision %d with %s, and is in %+v", clusters[i].Name, revisions[i], images[i], set)
		}
	}
	g.Expect(surveyOf(clusters).Running).To(Equal(status.Running), "the same fleet needs no second write")
}

func TestASurveyThatIsWithdrawnLeavesNothingStale(t *testing.T) {
	g := NewWithT(t)
	status := surveyOf([]survey.Cluster{{Placed: true, Health: v1alpha1.HealthHealthy, Runs: survey.NewContent(sets.New[int64](1), nil)}})
	survey.Withdraw(&status, time.Now())
	g.Expect(status.Conditions).To(ConsistOf(HaveField("Status", metav1.ConditionUnknown)))
	status.Conditions = nil
	g.Expect(status).To(Equal(v1alpha1.FleetRolloutStatus{Stages: []v1alpha1.StageStatus{{Name: "prod"}}}))
}
