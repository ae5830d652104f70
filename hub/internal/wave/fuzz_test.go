package wave

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A percentage is the fewest clusters that make up at least that share.
func FuzzThreshold(f *testing.F) {
	f.Add("28%", uint16(25))
	f.Add("2147483647", uint16(1))
	f.Fuzz(func(t *testing.T, text string, clusters uint16) {
		parsed, err := parseThreshold(intstr.FromString(text), field.NewPath("maxFailures"))
		if err != nil {
			return
		}
		n, share := parsed.of(int(clusters)), parsed.value*int(clusters)
		if n < 0 || parsed.percent && (n > int(clusters) || 100*n < share || 100*(n-1) >= share) {
			t.Fatalf("%s of %d is %d", text, clusters, n)
		}
	})
}
