package proof

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Unapplied is the message for a work that has just been written.
const Unapplied = "waiting for OCM's work agent to apply its ManifestWork"

// judged returns the status of each object that belongs to the revision. It is false until the work agent has
// reported on all of them at the work's current generation.
func judged(work *workv1.ManifestWork, kept int) ([]workv1.ManifestCondition, bool) {
	own := len(work.Spec.Workload.Manifests) - kept
	manifests := slices.DeleteFunc(slices.Clone(work.Status.ResourceStatus.Manifests), func(m workv1.ManifestCondition) bool {
		return m.ResourceMeta.Ordinal < 0 || int(m.ResourceMeta.Ordinal) >= own
	})
	return manifests, Seen(work, work.Generation) && len(manifests) == own
}

func describe(m workv1.ManifestResourceMeta) string {
	if m.Namespace == "" {
		return m.Kind + " " + m.Name
	}
	return m.Kind + " " + m.Namespace + "/" + m.Name
}

func identifier(m workv1.ManifestResourceMeta) workv1.ResourceIdentifier {
	return workv1.ResourceIdentifier{Group: m.Group, Resource: m.Resource, Namespace: m.Namespace, Name: m.Name}
}

// judgeApplied looks at each object and not at the work's own condition, so that an object which an earlier revision
// could not apply, and which is only being kept, does not hold up the revision that drops it.
func judgeApplied(work *workv1.ManifestWork, kept int) Verdict {
	manifests, reported := judged(work, kept)
	switch {
	case !reported && meta.IsStatusConditionTrue(work.Status.Conditions, workv1.WorkComplete):
		return pending("ManifestWork %s is Complete, so OCM ignores changes to it; delete it to send it afresh", work.Name)
	case !reported:
		return pending(Unapplied)
	}
	for _, m := range manifests {
		applied := meta.FindStatusCondition(m.Conditions, workv1.ManifestApplied)
		if applied == nil {
			return pending("%s is not applied yet", describe(m.ResourceMeta))
		}
		if applied.Status != metav1.ConditionTrue {
			quote := QuoteOf(m.ResourceMeta, applied.Message)
			return Verdict{Outcome: Pending, Message: describe(m.ResourceMeta) + ": " + quote.Text, NotApplied: true, Quote: quote}
		}
	}
	return Verdict{Outcome: Healthy}
}

// judgeRules looks at each object too: OCM's sum leaves out one that is missing.
func judgeRules(work *workv1.ManifestWork, kept int) Verdict {
	manifests, reported := judged(work, kept)
	if !reported {
		return Verdict{Outcome: Pending}
	}
	worst := Verdict{Outcome: Healthy}
	for _, m := range manifests {
		if v := judgeObject(work, m); v.Outcome > worst.Outcome || v.Outcome == worst.Outcome && v.FailsAfter > 0 {
			worst = v
		}
	}
	return worst
}

// judgeObject gives the user's rules the meaning that ManifestWorkReplicaSet does: Progressing must be False, and
// Degraded fails an object that has not finished progressing. Any other condition must be True.
func judgeObject(work *workv1.ManifestWork, m workv1.ManifestCondition) Verdict {
	name := describe(m.ResourceMeta)
	config, _ := render.ConfigFor(identifier(m.ResourceMeta), work.Spec.ManifestConfigs)
	if len(config.ConditionRules) > 0 && meta.IsStatusConditionFalse(m.Conditions, workv1.ManifestAvailable) {
		return pending("%s does not exist", name)
	}
	verdict := Verdict{Outcome: Healthy}
	var degraded, stuck *metav1.Condition
	progressed := false
	for _, rule := range config.ConditionRules {
		if rule.Type == workv1.WellKnownConditionsType && !hasWellKnown(m.ResourceMeta, rule.Condition) {
			continue
		}
		c := meta.FindStatusCondition(m.Conditions, rule.Condition)
		if c == nil || c.ObservedGeneration != work.Generation || rule.Condition == render.ConditionCurrent && c.Status != metav1.ConditionTrue {
			return pending("waiting for OCM's work agent to check %s", name)
		}
		switch isTrue := c.Status == metav1.ConditionTrue; {
		case rule.Condition == render.ConditionFailed && isTrue:
			return Verdict{Outcome: Failed, Message: name + " has failed; a retry runs it again"}
		case rule.Condition == render.ConditionStuck && isTrue:
			stuck = c
		case rule.Condition == workv1.ManifestDegraded && isTrue:
			degraded = c
		case rule.Condition == render.ConditionFailed, rule.Condition == render.ConditionStuck, rule.Condition == workv1.ManifestDegraded:
		case rule.Condition == workv1.ManifestProgressing && !isTrue && c.Reason == workv1.ConditionRuleEvaluated:
			progressed = true
		case rule.Condition == workv1.ManifestProgressing, !isTrue:
			verdict = pending("%s: %s", name, c.Message)
		}
	}
	switch {
	case degraded != nil && !progressed:
		return Verdict{Outcome: Failed, Message: fmt.Sprintf("%s is Degraded: %s", name, degraded.Message)}
	case stuck != nil && verdict.Outcome == Pending:
		verdict.Message += ", and past its progressDeadlineSeconds"
		verdict.FailsAfter = ownDeadline(work.Spec.Workload.Manifests[m.ResourceMeta.Ordinal])
	}
	return verdict
}

// hasWellKnown reports whether OCM has a built-in rule. Where it has none, it sets no condition.
func hasWellKnown(m workv1.ManifestResourceMeta, condition string) bool {
	return condition == workv1.ManifestComplete && (m.Group == "batch" && m.Kind == "Job" || m.Group == "" && m.Kind == "Pod")
}

func ownDeadline(manifest workv1.Manifest) time.Duration {
	const defaultSeconds = 600
	var d appsv1.Deployment
	if err := json.Unmarshal(manifest.Raw, &d); err != nil {
		return defaultSeconds * time.Second
	}
	return time.Duration(ptr.Deref(d.Spec.ProgressDeadlineSeconds, defaultSeconds)) * time.Second
}

// Orphaned reports whether the orphan rules that a work has had since a generation are in force. OCM deletes an object
// that leaves a work unless an earlier apply has removed its owner.
func Orphaned(work *workv1.ManifestWork, since int64) bool {
	stillOwned := func(m workv1.ManifestCondition) bool {
		return render.Orphans(work.Spec.DeleteOption, identifier(m.ResourceMeta)) &&
			meta.IsStatusConditionFalse(m.Conditions, workv1.ManifestApplied) && meta.IsStatusConditionTrue(m.Conditions, workv1.ManifestAvailable)
	}
	return since == 0 || Seen(work, since) && !slices.ContainsFunc(work.Status.ResourceStatus.Manifests, stillOwned)
}
