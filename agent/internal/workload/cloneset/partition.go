package cloneset

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Partition returns the one that gives the template to total pods. A percentage keeps its proportion through a scale,
// with no help from the agent, so it is used wherever it is exact. Up to 100 pods it always is.
func Partition(size, total int32) intstr.IntOrString {
	held := max(0, size-total)
	if percent := percentage(held, size, total >= size); batch.Pods(&percent, size) == held {
		return percent
	}
	return intstr.FromInt32(held)
}

// percentage returns the whole percentage that comes closest to holding back so many pods, once Kruise rounds it up.
func percentage(held, size int32, lastBatch bool) intstr.IntOrString {
	percent := int64(100)
	if held < size {
		percent = 100 * int64(max(0, held)) / int64(max(1, size))
	}
	if percent == 0 && held > 0 && !lastBatch {
		percent = 1
	}
	return intstr.FromString(fmt.Sprint(percent, "%"))
}
