package dispatchset_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
)

// Statuses carry this form, so later builds must go on reading it.
func TestStoredForm(t *testing.T) {
	g := NewWithT(t)
	for text, numbers := range map[string][]int{"": nil, "+": {1}, "+3-+2": {6, 5, 1, 2, 3, 3}, "-99+-+": {100, 102}} {
		g.Expect(dispatchset.Of(numbers).String()).To(Equal(text))
		g.Expect(dispatchset.Parse(text)).To(Equal(dispatchset.Of(numbers)))
	}
	for _, unreadable := range []string{"1-4", "+0", "+2 ", "+99999999999999999999", "+4611686018427387900+4611686018427387900"} {
		g.Expect(dispatchset.Parse(unreadable)).To(BeEmpty(), unreadable)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("+40-+3")
	f.Add("++--2+007")
	f.Fuzz(func(t *testing.T, text string) {
		g, set := NewWithT(t), dispatchset.Parse(text)
		g.Expect(dispatchset.Parse(set.String())).To(Equal(set))
		g.Expect(len(set.String())).To(BeNumerically("<=", len(text)))
		g.Expect([]bool{set.Contains(0), set.Contains(set.Max()), set.Contains(set.Max() + 1)}).To(Equal([]bool{false, len(set) > 0, false}))
	})
}

func FuzzOf(f *testing.F) {
	f.Add([]byte{9, 1, 2, 3, 0, 255, 9})
	f.Fuzz(func(t *testing.T, bytes []byte) {
		var numbers []int
		for _, b := range bytes {
			numbers = append(numbers, int(b))
		}
		text := dispatchset.Of(numbers).String()
		set := dispatchset.Parse(text)
		for n := range 257 {
			if set.Contains(n) != (n > 0 && slices.Contains(numbers, n)) || len(text) > set.Max() {
				t.Fatalf("%q is too long for %v, or wrong about %d", text, numbers, n)
			}
		}
	})
}
