package batch_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

func planOf(replicas ...string) v1alpha1.RolloutPlan {
	var plan v1alpha1.RolloutPlan
	for _, r := range replicas {
		plan.RolloutBatches = append(plan.RolloutBatches, v1alpha1.RolloutBatch{Replicas: ptr.To(intstr.Parse(r))})
	}
	return plan
}

func totals(batches []batch.Batch) (totals []int32) {
	for _, b := range batches {
		totals = append(totals, b.Total)
	}
	return totals
}

func TestSizes(t *testing.T) {
	for _, tc := range []struct {
		name string
		plan v1alpha1.RolloutPlan
		size int32
		want []int32
	}{
		{"no batches are one", planOf(), 7, []int32{7}},
		{"batches add up", planOf("1", "40%", "50%"), 10, []int32{1, 5, 10}},
		{"a percentage rounds up", planOf("1%", "1"), 101, []int32{2, 101}},
		{"a percentage that is exact does not", planOf("28%", "1"), 25, []int32{7, 25}},
		{"a small workload clamps", planOf("2", "2", "2"), 3, []int32{2, 3, 3}},
		{"an empty workload has empty batches", planOf("1", "50%"), 0, []int32{0, 0}},
	} {
		if got := totals(batch.Sizes(tc.plan, tc.size)); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.name, got, tc.want)
		}
	}
}

func TestTotalsNeverFallAndEndAtTheSize(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		replicas := make([]string, random.IntN(8))
		for i := range replicas {
			replicas[i] = strconv.Itoa(random.IntN(101)) + []string{"", "%"}[random.IntN(2)]
		}
		size := random.Int32N(500)
		if got := totals(batch.Sizes(planOf(replicas...), size)); !slices.IsSorted(got) || got[0] < 0 || got[len(got)-1] != size {
			t.Fatalf("seed %d: %v of %d pods gives %v", seed, replicas, size, got)
		}
	}
}

func TestPasses(t *testing.T) {
	for _, tc := range []struct {
		batch          batch.Batch
		updated, ready int32
		want           bool
	}{
		{batch.Batch{Total: 3}, 3, 3, true},
		{batch.Batch{Total: 3}, 3, 2, false},
		{batch.Batch{Total: 3, MaxUnavailable: 1}, 3, 2, true},
		{batch.Batch{Total: 3, MaxUnavailable: 1}, 2, 2, false},
		{batch.Batch{Total: 1, MaxUnavailable: 5}, 1, 0, false},
		{batch.Batch{}, 0, 0, true},
	} {
		if got := tc.batch.Passes(tc.updated, tc.ready); got != tc.want {
			t.Errorf("%+v with %d updated and %d ready: got %t", tc.batch, tc.updated, tc.ready, got)
		}
	}
}
