package cli_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestDetachSaysWhoCanStillChangeTheApplication(t *testing.T) {
	for name, c := range map[string]struct{ others, says string }{
		"nobody":  {fixture.Object("ConfigMap", "flags", ""), "and this rollout no longer changes it"},
		"an heir": {fixture.Deployment("v2"), "but FleetRollout apps/next can change or delete the objects that they had in common"},
	} {
		t.Run(name, func(t *testing.T) {
			other := fixture.Rollout(c.others)
			other.Name = "next"
			s := newShell(t, append(fixture.Placement("prod", []string{"a"}), fixture.Rollout(fixture.Deployment("v1")), other)...)
			says := "apps/store is detached: its application goes on running, " + c.says + "\n"
			s.Expect(s.run("fleetwave detach store -n apps")).To(Equal(result{Out: says}))
		})
	}
}
