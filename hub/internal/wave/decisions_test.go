package wave_test

import (
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

type pages = []clusterv1beta1.PlacementDecision

func page(index int, group string, clusters ...string) clusterv1beta1.PlacementDecision {
	p := clusterv1beta1.PlacementDecision{ObjectMeta: metav1.ObjectMeta{Name: "page", Labels: map[string]string{
		clusterv1beta1.DecisionGroupIndexLabel: strconv.Itoa(index), clusterv1beta1.DecisionGroupNameLabel: group,
	}}}
	for _, name := range clusters {
		p.Status.Decisions = append(p.Status.Decisions, clusterv1beta1.ClusterDecision{ClusterName: name})
	}
	return p
}

// scheduled returns a Placement whose status counts unnamed groups of these sizes.
func scheduled(sizes ...int32) *clusterv1beta1.Placement {
	placement := &clusterv1beta1.Placement{}
	placement.Status.Conditions = []metav1.Condition{{Type: clusterv1beta1.PlacementConditionSatisfied, Status: metav1.ConditionTrue}}
	for _, size := range sizes {
		placement.Status.NumberOfSelectedClusters += size
		placement.Status.DecisionGroups = append(placement.Status.DecisionGroups,
			clusterv1beta1.DecisionGroupStatus{DecisionGroupIndex: int32(len(placement.Status.DecisionGroups)), ClustersCount: size})
	}
	return placement
}

func TestTrackKeepsEveryGroupDespiteGapsAndRepeats(t *testing.T) {
	NewWithT(t).Expect(wave.Track(scheduled(), pages{
		page(0, "canary", "a"), page(0, "", "b"), page(3, "", "c"), page(3, "", "d"), page(4, "canary", "e"),
	})).To(Equal(wave.Decisions{
		{GroupIndex: 0, GroupName: "canary"}: sets.New("a"),
		{GroupIndex: 0}:                      sets.New("b"),
		{GroupIndex: 3}:                      sets.New("c", "d"),
		{GroupIndex: 4, GroupName: "canary"}: sets.New("e"),
	}))
}

func TestTrackReadsTheIndexAsDecimal(t *testing.T) {
	padded := page(0, "", "a")
	padded.Labels[clusterv1beta1.DecisionGroupIndexLabel] = "010"
	NewWithT(t).Expect(wave.Track(scheduled(), pages{padded})).To(Equal(wave.Decisions{{GroupIndex: 10}: sets.New("a")}))
}

func TestTrackNamesAPageWithoutAnIndex(t *testing.T) {
	unlabelled := page(0, "", "a")
	unlabelled.Labels = nil
	NewWithT(t).Expect(wave.Track(scheduled(), pages{unlabelled})).Error().To(MatchError(HavePrefix("PlacementDecision page: ")))
}

func TestDisagreement(t *testing.T) {
	for name, c := range map[string]struct {
		placement *clusterv1beta1.Placement
		pages     pages
		want      string
	}{
		"in agreement":        {scheduled(2, 1), pages{page(0, "", "a"), page(0, "", "b"), page(1, "", "c")}, ""},
		"scheduled and empty": {scheduled(0), pages{page(0, "")}, ""},
		"not scheduled":       {&clusterv1beta1.Placement{}, nil, "it has not been scheduled yet"},
		"no pages":            {scheduled(20), nil, "its status counts 20 clusters, but its decisions list 0"},
		"status is behind":    {scheduled(1), pages{page(0, "", "a", "b")}, "its status counts 1 clusters, but its decisions list 2"},
		"in two groups":       {scheduled(1, 1), pages{page(0, "", "a", "b"), page(1, "", "b")}, "its decisions list a cluster in two groups"},
		"labels are behind": {scheduled(1, 1), pages{page(0, "", "a"), page(0, "", "b")},
			"its status counts 1 clusters in group 0, but its decisions list 2"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			groups, err := wave.Track(c.placement, c.pages)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(wave.Disagreement(c.placement, groups)).To(Equal(c.want))
		})
	}
}
