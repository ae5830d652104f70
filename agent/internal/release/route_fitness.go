package release

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// routeFailure says why the release cannot go on with its routes. That they are unfit for a split never holds up the
// way back.
func (m *machine) routeFailure() string {
	route := m.facts.Route
	if route.Failed == "" && m.canSplit() && !m.goesBack() {
		return route.Unfit
	}
	return route.Failed
}

// forgoesSplit lets a release leave unfit routes as they are if it loses nothing by that. The Service then gives each
// revision its share of the pods. A rollback is never refused: a hub that does not mark one sends such a plan.
func (m *machine) forgoesSplit() bool {
	return m.facts.Route.Unfit != "" && (m.isRollback() || m.promoted() || !m.reliesOnSplit())
}

// reliesOnSplit reports whether the plan sets shares, or stops anywhere for something that may use them or a tag.
func (m *machine) reliesOnSplit() bool {
	gates := len(m.plan.RolloutWebhooks) + len(m.plan.CanaryMetric)
	if m.release.Spec.Traffic.RolloutDuration != nil || m.plan.BatchPartition != nil || gates > 0 {
		return true
	}
	return slices.ContainsFunc(m.plan.RolloutBatches, func(b v1alpha1.RolloutBatch) bool {
		return b.TrafficPercent != nil || b.Pause != nil || len(b.BatchRolloutWebhooks)+len(b.CanaryMetric) > 0
	})
}

// warn keeps the status's warnings up to date until the release has an outcome, which they then go on to qualify.
func (m *machine) warn() {
	if !m.canFail() {
		return
	}
	var warnings []string
	switch route := m.facts.Route; {
	case m.release.Spec.Traffic == nil:
	case m.wantsSplit() && m.forgoesSplit():
		warnings = []string{"traffic is not split, since " + route.Unfit}
	default:
		warnings = slices.Concat(route.LeftOut, route.Untagged)
	}
	if !slices.Equal(warnings, m.Status.TrafficWarnings) {
		// The step's message has been worded already.
		m.Status.TrafficWarnings = warnings
		m.reached(m.now.Add(atOnce))
	}
}
