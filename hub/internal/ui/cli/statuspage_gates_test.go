package cli_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestAGatesRowGivesItsOwnFindingAndItsRange(t *testing.T) {
	objects, status := midRollout(3)
	status.Stages[0].Gates = fixture.Decode[[]v1alpha1.GateStatus](`[
		{type: metric, name: uptime, lastOutcome: Good, values: ["0.998", "0.997"], min: "0.995", passedAfterGroup: 0},
		{type: metric, name: load, lastOutcome: Breach, values: ["0.1", "0.7"], min: "0", max: "0.5"},
		{type: metric, name: errors, lastOutcome: Error, message: status 503, values: ["0.002"], max: "0.01"},
		{type: metric, name: sales, lastOutcome: NoData, message: the query matched nothing, values: ["12"]},
		{type: post-group, name: smoke}]`)
	s := newShell(t, objects...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(says(`
  metric uptime: Passed after group 0: 0.998 0.997 (allowed: at least 0.995)
  metric load: Breach 0.1 0.7 (allowed: 0 to 0.5)
  metric errors: Error status 503 (allowed: at most 0.01)
  metric sales: NoData the query matched nothing
  post-group smoke: waiting
`))
	s.Expect(s.viewed().Stages[0].Gates[0].PassedAfterGroup).To(HaveValue(BeZero()))
}
