package batch

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const maxBatches = 50

// Check refuses a plan whose sizes make no sense, naming the field below path. The CRDs refuse the same, but a stored
// object may be older than their rules.
func Check(plan v1alpha1.RolloutPlan, path *field.Path) error {
	strategies := []v1alpha1.RolloutStrategy{v1alpha1.IncreaseFirst, v1alpha1.DecreaseFirst}
	if plan.RolloutStrategy != "" && !slices.Contains(strategies, plan.RolloutStrategy) {
		return field.NotSupported(path.Child("rolloutStrategy"), plan.RolloutStrategy, strategies)
	}
	switch n := plan.NumBatches; {
	case n != nil && (*n < 1 || *n > maxBatches):
		return field.Invalid(path.Child("numBatches"), *n, "must be at least 1, and at most "+strconv.Itoa(maxBatches))
	case n != nil && len(plan.RolloutBatches) > 0 && len(plan.RolloutBatches) != int(*n):
		return field.Invalid(path.Child("numBatches"), *n, "must equal the length of rolloutBatches")
	case plan.BatchPartition != nil && *plan.BatchPartition < 0:
		return field.Invalid(path.Child("batchPartition"), *plan.BatchPartition, "must not be negative")
	}
	highest := map[intstr.Type]intstr.IntOrString{}
	for i, b := range plan.RolloutBatches {
		path := path.Child("rolloutBatches").Index(i)
		for name, value := range map[string]*intstr.IntOrString{"replicas": b.Replicas, "upTo": b.UpTo, "maxUnavailable": b.MaxUnavailable} {
			if value != nil && !isSize(*value) {
				return field.Invalid(path.Child(name), value.String(), "must be a number of pods, or a percentage from 0% to 100%")
			}
		}
		if b.UpTo == nil {
			continue
		}
		// Whether a number is above a percentage depends on the cluster, so only like is held against like.
		if !AtLeast(*b.UpTo, highest[b.UpTo.Type]) {
			return field.Invalid(path.Child("upTo"), b.UpTo.String(), "is a running total, so it must not fall")
		}
		highest[b.UpTo.Type] = *b.UpTo
	}
	return nil
}

func isSize(value intstr.IntOrString) bool {
	if value.Type == intstr.Int {
		return value.IntVal >= 0
	}
	digits, percent := strings.CutSuffix(value.StrVal, "%")
	n, err := strconv.ParseUint(digits, 10, 8)
	return percent && err == nil && n <= 100
}

// AtLeast compares two sizes with no workload at hand. Percentages are taken of ten million pods.
func AtLeast(a, b intstr.IntOrString) bool {
	const vast = 10_000_000
	return Pods(&a, vast) >= Pods(&b, vast)
}
