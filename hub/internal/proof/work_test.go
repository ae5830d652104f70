package proof_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

type work struct{ *workv1.ManifestWork }

type edit func(work)

// healthyWork is at generation 2. It has a Deployment with the built-in rules, and then a ServiceAccount.
func healthyWork(edits ...edit) *workv1.ManifestWork {
	w := work{fixture.Decode[*workv1.ManifestWork](`{metadata: {name: store, generation: 2},
		spec: {manifestConfigs: [{resourceIdentifier: {group: apps, resource: deployments, namespace: shop, name: web}}]},
		status: {conditions: [{type: Applied, status: "True", observedGeneration: 2}], resourceStatus: {manifests: [
			{resourceMeta: {ordinal: 0, group: apps, kind: Deployment, resource: deployments, namespace: shop, name: web}},
			{resourceMeta: {ordinal: 1, kind: ServiceAccount, resource: serviceaccounts, namespace: shop, name: runner}}]}}}`)}
	w.Spec.Workload.Manifests = fixture.Manifests(
		strings.Replace(fixture.Deployment("v2"), "replicas: 3", "progressDeadlineSeconds: 45", 1),
		fixture.Object("ServiceAccount", "runner", ""))
	for _, e := range slices.Concat([]edit{
		set(0, workv1.ManifestApplied, "True"), set(1, workv1.ManifestApplied, "True"),
		rule(render.ConditionCurrent, "True"), rule(render.ConditionHealthy, "True"), rule(render.ConditionStuck, "False"),
	}, edits) {
		e(w)
	}
	return w.ManifestWork
}

func (w work) conditions(ordinal int) *[]metav1.Condition {
	return &w.Status.ResourceStatus.Manifests[ordinal].Conditions
}

func set(ordinal int, condition string, status metav1.ConditionStatus) edit {
	return func(w work) {
		meta.SetStatusCondition(w.conditions(ordinal), metav1.Condition{
			Type: condition, Status: status, ObservedGeneration: w.Generation, Reason: workv1.ConditionRuleEvaluated, Message: "says " + condition,
		})
	}
}

// rule gives the Deployment a rule, and its result.
func rule(condition string, status metav1.ConditionStatus) edit {
	return func(w work) {
		config := &w.Spec.ManifestConfigs[0]
		config.ConditionRules = append(config.ConditionRules,
			workv1.ConditionRule{Condition: condition, Type: workv1.CelConditionExpressionsType})
		set(0, condition, status)(w)
	}
}

func pending(message string) proof.Verdict {
	return proof.Verdict{Outcome: proof.Pending, Message: message}
}

var (
	healthy   = proof.Verdict{Outcome: proof.Healthy}
	unapplied = pending("waiting for OCM's work agent to apply its ManifestWork")
	unhealthy = set(0, render.ConditionHealthy, "False")
	stuck     = set(0, render.ConditionStuck, "True")
)

func newGeneration(w work) { w.Generation++ }

func TestJudgeWork(t *testing.T) {
	unchecked := pending("waiting for OCM's work agent to check Deployment shop/web")
	degraded, oldContent := rule("Degraded", "True"), set(0, render.ConditionCurrent, "False")
	for name, c := range map[string]struct {
		edits []edit
		kept  int
		want  proof.Verdict
	}{
		"healthy":               {want: healthy},
		"no status":             {edits: []edit{func(w work) { w.Status = workv1.ManifestWorkStatus{} }}, want: unapplied},
		"an earlier generation": {edits: []edit{newGeneration}, want: unapplied},
		"an earlier failure":    {edits: []edit{degraded, newGeneration}, want: unapplied},
		"rules not yet run again": {edits: []edit{newGeneration, func(w work) {
			w.Status.Conditions[0].ObservedGeneration++
		}}, want: unchecked},
		"rules run on old content": {edits: []edit{oldContent}, want: unchecked},
		"old content is Degraded":  {edits: []edit{oldContent, degraded}, want: unchecked},
		"a rule has no result": {edits: []edit{func(w work) {
			meta.RemoveStatusCondition(w.conditions(0), render.ConditionHealthy)
		}}, want: unchecked},
		"an object has no status": {edits: []edit{func(w work) {
			w.Status.ResourceStatus.Manifests = w.Status.ResourceStatus.Manifests[:1]
		}}, want: unapplied},
		"an object is refused": {
			edits: []edit{set(1, "Applied", "False")},
			want: proof.Verdict{
				Outcome: proof.Pending, Message: "ServiceAccount shop/runner: says Applied", NotApplied: true, Quote: proof.Quote{Text: "says Applied"},
			},
		},
		"a kept object is refused":   {edits: []edit{set(1, "Applied", "False")}, kept: 1, want: healthy},
		"the workload is gone":       {edits: []edit{set(0, "Available", "False")}, want: pending("Deployment shop/web does not exist")},
		"pods are unready":           {edits: []edit{unhealthy}, want: pending("Deployment shop/web: says FleetwaveHealthy")},
		"the user's rule is Unknown": {edits: []edit{rule("Warm", "Unknown")}, want: pending("Deployment shop/web: says Warm")},
		"the user's Progressing":     {edits: []edit{rule("Progressing", "True")}, want: pending("Deployment shop/web: says Progressing")},
		"Degraded after progressing": {edits: []edit{rule("Progressing", "False"), degraded}, want: healthy},
		"Degraded while progressing": {edits: []edit{rule("Progressing", "True"), degraded}, want: proof.Verdict{
			Outcome: proof.Failed, Message: "Deployment shop/web is Degraded: says Degraded",
		}},
		"healthy, with an old deadline": {edits: []edit{stuck}, want: healthy},
		"past its own deadline": {edits: []edit{unhealthy, stuck}, want: proof.Verdict{
			Outcome: proof.Pending, Message: "Deployment shop/web: says FleetwaveHealthy, and past its progressDeadlineSeconds",
			FailsAfter: 45 * time.Second,
		}},
		"Progressing is False by an error": {edits: []edit{rule("Progressing", "False"), func(w work) {
			meta.FindStatusCondition(*w.conditions(0), "Progressing").Reason = workv1.ConditionRuleExpressionError
		}}, want: pending("Deployment shop/web: says Progressing")},
		"a Complete work": {edits: []edit{newGeneration, func(w work) {
			meta.SetStatusCondition(&w.Status.Conditions, metav1.Condition{Type: workv1.WorkComplete, Status: "True"})
		}}, want: pending("ManifestWork store is Complete, so OCM ignores changes to it; delete it to send it afresh")},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(proof.Judge(healthyWork(c.edits...), nil, proof.Expected{Kept: c.kept})).To(Equal(c.want))
		})
	}
}

func TestOrphaned(t *testing.T) {
	orphan := func(w work) { w.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: "Orphan"} }
	refused := set(1, "Applied", "False")
	g := NewWithT(t)
	g.Expect(proof.Orphaned(healthyWork(orphan), 2)).To(BeTrue())
	g.Expect(proof.Orphaned(healthyWork(orphan, newGeneration), 3)).To(BeFalse(), "the work agent has not seen the rule")
	g.Expect(proof.Orphaned(healthyWork(orphan, refused, set(1, "Available", "True")), 2)).To(BeFalse(), "the object still has its owner")
	g.Expect(proof.Orphaned(healthyWork(orphan, refused, set(1, "Available", "False")), 2)).To(BeTrue(), "there is no object to lose")
}
