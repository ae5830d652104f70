package cli_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestPlanCountsTheWorksAndNamesAnObjectThatFitsNone(t *testing.T) {
	s := newShell(t)
	planWith := func(sizes ...int) string {
		text := store
		for i, size := range sizes {
			text += "      - " + fixture.Object("Secret", fmt.Sprint("key", i), "stringData: {a: "+strings.Repeat("x", size)+"}") + "\n"
		}
		return "fleetwave plan -f " + s.file("store.yaml", text)
	}
	s.Expect(s.run(planWith(300_000)).Out).NotTo(ContainSubstring("ManifestWorks"))
	s.Expect(s.run(planWith(300_000, 300_000)).Out).To(ContainSubstring("3 ManifestWorks for a cluster"))
	s.Expect(s.run(planWith(520_000))).To(fails("Secret shop/key0 comes to"))
}
