package batch_test

import (
	"encoding/json"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

func load[T any](g Gomega, name string) (table T) {
	raw, err := os.ReadFile("testdata/" + name)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Unmarshal(raw, &table)).To(Succeed())
	return table
}

func TestBatchSizesTable(t *testing.T) {
	g := NewWithT(t)
	table := load[struct {
		Cases []struct {
			v1alpha1.RolloutPlan
			SourceReplicas                                                     int32
			Batches, MaxUnavailable                                            []intstr.IntOrString
			ResizeOnly                                                         bool
			WantError                                                          string
			WantUpdatedAfterBatch, WantSizeAfterBatch, WantMinReadyToPassBatch []int32
		}
	}](g, "batch-sizes.json")
	fields := map[string]string{
		"negativeReplicas": ".replicas", "malformedReplicas": ".replicas", "numBatchesMismatch": "plan.numBatches",
		"negativeBatchPartition": "plan.batchPartition", "unknownStrategy": "plan.rolloutStrategy",
	}
	g.Expect(table.Cases).NotTo(BeEmpty())
	for row, c := range table.Cases {
		plan := c.RolloutPlan
		for i := range c.Batches {
			plan.RolloutBatches = append(plan.RolloutBatches, v1alpha1.RolloutBatch{Replicas: &c.Batches[i]})
		}
		for i := range c.MaxUnavailable {
			plan.RolloutBatches[i].MaxUnavailable = &c.MaxUnavailable[i]
		}
		err := batch.Check(plan, field.NewPath("plan"))
		size := ptr.Deref(plan.TargetSize, c.SourceReplicas)
		if c.WantError != "" {
			g.Expect(err).To(MatchError(ContainSubstring(fields[c.WantError])), "row %d", row)
			continue
		}
		g.Expect(err).NotTo(HaveOccurred(), "row %d", row)
		if c.ResizeOnly {
			g.Expect(totals(batch.Resize(plan, c.SourceReplicas, size))).To(Equal(c.WantSizeAfterBatch), "row %d", row)
			continue
		}
		batches := batch.Sizes(plan, size)
		g.Expect(totals(batches)).To(Equal(c.WantUpdatedAfterBatch), "row %d", row)
		for i, least := range c.WantMinReadyToPassBatch {
			b := batches[i]
			g.Expect(b.Passes(b.Total, least) && (least == 0 || !b.Passes(b.Total, least-1))).To(BeTrue(), "row %d, batch %d", row, i)
		}
	}
}

func TestCumulativeBatchesTable(t *testing.T) {
	g := NewWithT(t)
	table := load[struct {
		Sizes []struct {
			Replicas              int32
			Batches               []intstr.IntOrString
			WantUpdatedAfterBatch []int32
		}
		Readiness []struct {
			DesiredUpdated, Updated, UpdatedReady int32
			FailureThreshold                      *intstr.IntOrString
			WantReady                             bool
		}
		Comparisons []struct {
			Current, Desired          intstr.IntOrString
			WantCurrentAtLeastDesired bool
		}
	}](g, "cumulative-batches.json")
	g.Expect(len(table.Sizes) * len(table.Readiness) * len(table.Comparisons)).NotTo(BeZero())

	for row, c := range table.Sizes {
		var plan v1alpha1.RolloutPlan
		var want []int32
		var highest int32
		for i := range c.Batches {
			g.Expect(batch.Pods(&c.Batches[i], c.Replicas)).To(Equal(c.WantUpdatedAfterBatch[i]), "size row %d, batch %d", row, i)
			plan.RolloutBatches = append(plan.RolloutBatches, v1alpha1.RolloutBatch{UpTo: &c.Batches[i]})
			// A release takes no pod back for a smaller batch, and always ends at its size.
			highest = max(highest, c.WantUpdatedAfterBatch[i])
			want = append(want, highest)
		}
		if highest < c.Replicas {
			want = append(want, c.Replicas)
		}
		g.Expect(totals(batch.Sizes(plan, c.Replicas))).To(Equal(want), "size row %d", row)
	}
	for row, c := range table.Readiness {
		b := batch.Batch{Total: c.DesiredUpdated, MaxUnavailable: batch.Pods(c.FailureThreshold, c.Updated)}
		g.Expect(b.Passes(c.Updated, c.UpdatedReady)).To(Equal(c.WantReady), "readiness row %d", row)
	}
	for row, c := range table.Comparisons {
		g.Expect(batch.AtLeast(c.Current, c.Desired)).To(Equal(c.WantCurrentAtLeastDesired), "comparison row %d", row)
	}
}

func TestCheckNamesTheField(t *testing.T) {
	for plan, want := range map[string]string{
		`{"numBatches": 0}`:                                              "plan.numBatches",
		`{"rolloutBatches": [{"replicas": "5"}]}`:                        "plan.rolloutBatches[0].replicas",
		`{"rolloutBatches": [{"maxUnavailable": "101%"}]}`:               "plan.rolloutBatches[0].maxUnavailable",
		`{"rolloutBatches": [{"upTo": 3}, {"upTo": "1%"}, {"upTo": 2}]}`: "plan.rolloutBatches[2].upTo",
		`{"rolloutBatches": [{"upTo": "50%"}, {"upTo": "20%"}]}`:         "plan.rolloutBatches[1].upTo",
	} {
		g := NewWithT(t)
		var decoded v1alpha1.RolloutPlan
		g.Expect(json.Unmarshal([]byte(plan), &decoded)).To(Succeed())
		g.Expect(batch.Check(decoded, field.NewPath("plan"))).To(MatchError(HavePrefix(want+":")), plan)
	}
}

func TestASkippedPodDoesNotCountInItsList(t *testing.T) {
	plan := v1alpha1.RolloutPlan{RolloutBatches: []v1alpha1.RolloutBatch{
		{PodList: []string{"a", "b", "c"}},
		{Replicas: ptr.To(intstr.FromInt32(2))},
		{},
	}}
	NewWithT(t).Expect(totals(batch.Sizes(plan, 10, "b"))).To(Equal([]int32{2, 4, 10}))
}
