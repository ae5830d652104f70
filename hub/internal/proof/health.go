package proof

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Finding is how a cluster is now. Unless it is healthy, Cause says why.
type Finding struct {
	Health v1alpha1.Health
	Cause  string
	// Quote is the part of Cause that is an API server's answer, if there is one.
	Quote Quote
}

var (
	well       = Finding{Health: v1alpha1.HealthHealthy}
	worstFirst = []v1alpha1.Health{v1alpha1.HealthDegraded, v1alpha1.HealthDrifted, v1alpha1.HealthUnknown, v1alpha1.HealthHealthy}
)

// Or returns the worse of two findings, or else the first.
func (f Finding) Or(other Finding) Finding {
	if slices.Index(worstFirst, other.Health) < slices.Index(worstFirst, f.Health) {
		return other
	}
	return f
}

func degraded(cause string) Finding { return Finding{Health: v1alpha1.HealthDegraded, Cause: cause} }
func drifted(cause string) Finding  { return Finding{Health: v1alpha1.HealthDrifted, Cause: cause} }
func unknown(cause string) Finding  { return Finding{Health: v1alpha1.HealthUnknown, Cause: cause} }

// Examine is for a cluster that is not in flight. Unlike Judge it takes what was last said, of any attempt or generation: the hub
// also rewrites works at rest, and that changes nobody's health. The report is nil if the cluster has sent none.
func Examine(work *workv1.ManifestWork, report *v1alpha1.ClusterRolloutStatus, expected Expected) Finding {
	found := examineReleases(report, expected.Releases)
	manifests, _ := judged(work, expected.Kept)
	if len(manifests) == 0 {
		return found.Or(unknown(Unapplied))
	}
	for _, m := range manifests {
		found = found.Or(examineObject(work, m))
	}
	return found
}

func examineReleases(report *v1alpha1.ClusterRolloutStatus, expected int) Finding {
	found := well
	switch {
	case expected == 0:
		return found
	case report == nil:
		return unknown("fleetwave-agent has not reported")
	case len(report.Status.Releases) < expected:
		found = unknown("fleetwave-agent has not reported on every release")
	}
	for _, release := range report.Status.Releases {
		name := release.WorkloadRef.String()
		switch live := release.Live; {
		case live == nil && release.Unavailable:
			found = found.Or(degraded(name + ": " + release.Message))
		case live == nil:
			found = found.Or(unknown("its agent is too old to report health"))
		case live.Health == v1alpha1.HealthDegraded, live.Health == v1alpha1.HealthDrifted:
			found = found.Or(Finding{Health: live.Health, Cause: name + ": " + live.Message})
		case live.Health != v1alpha1.HealthHealthy:
			found = found.Or(unknown(name + ": " + cmp.Or(live.Message, "its release has not ended")))
		}
	}
	return found
}

func examineObject(work *workv1.ManifestWork, m workv1.ManifestCondition) Finding {
	name := describe(m.ResourceMeta)
	config, _ := render.ConfigFor(identifier(m.ResourceMeta), work.Spec.ManifestConfigs)
	onlyRead := config.UpdateStrategy != nil && config.UpdateStrategy.Type == workv1.UpdateStrategyTypeReadOnly
	found := well
	if applied := meta.FindStatusCondition(m.Conditions, workv1.ManifestApplied); applied != nil && applied.Status == metav1.ConditionFalse {
		found = drifted(name + ": " + applied.Message)
		found.Quote = QuoteOf(m.ResourceMeta, applied.Message)
	}
	if meta.IsStatusConditionFalse(m.Conditions, workv1.ManifestAvailable) && (!onlyRead || len(config.ConditionRules) > 0) {
		// The rules' results are left from when it did.
		return found.Or(drifted(name + " does not exist"))
	}
	for _, rule := range config.ConditionRules {
		if rule.Type != workv1.WellKnownConditionsType || hasWellKnown(m.ResourceMeta, rule.Condition) {
			found = found.Or(examineRule(m, rule.Condition))
		}
	}
	return found
}

func examineRule(m workv1.ManifestCondition, condition string) Finding {
	name := describe(m.ResourceMeta)
	c := meta.FindStatusCondition(m.Conditions, condition)
	if c == nil {
		return unknown("waiting for OCM's work agent to check " + name)
	}
	if render.IsDetour(condition) {
		return unknown(name + ": " + c.Message)
	}
	isTrue := c.Status == metav1.ConditionTrue
	var wrong bool
	switch condition {
	case render.ConditionCurrent:
		if !isTrue {
			return drifted(name + " is not the one that was sent")
		}
	case render.ConditionStuck:
		// The mark can outlast the trouble, which ConditionHealthy shows.
	case render.ConditionFailed, workv1.ManifestDegraded, workv1.ManifestProgressing:
		wrong = isTrue
	case render.ConditionHealthy:
		// A Job that is still running is in no trouble.
		wrong = !isTrue && m.ResourceMeta.Kind != v1alpha1.JobKind
	default:
		wrong = !isTrue
	}
	if wrong {
		return degraded(name + ": " + c.Message)
	}
	return well
}
