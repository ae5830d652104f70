package render_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const (
	converted = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: mice.example.com}, spec: {
		names: {plural: mice, shortNames: [m]}, versions: [{name: v1}, {name: v2}],
		conversion: {strategy: Webhook, webhook: {clientConfig: {service: {name: hook}}}}}}`
	aggregated = `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.example.com},
		spec: {service: {name: api, port: 8443}}}`
	validating = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: check},
		webhooks: [{name: check, clientConfig: {caBundle: Cg==}}]}`
	scalerOfWeb = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop, name: web},
		spec: {scaleTargetRef: {kind: Deployment, name: web}}}`
)

func swapped(manifest string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(manifest)
}

// deliveries plays a cluster whose workloads have 7 replicas, until its work is at rest. It returns that work, the
// strategy of the first object in each of its versions, and those versions.
func deliveries(g *WithT, sent render.Work, manifests ...string) (_ render.Work, strategies []string, versions []render.Work) {
	in := render.Input{Revision: content(g, fixture.Rollout(manifests...))}
	object := in.Revision.Manifests()[0]
	id := workv1.ResourceIdentifier{
		Group: object.GroupVersionKind().Group, Resource: render.Plural(object.GetKind()),
		Namespace: object.GetNamespace(), Name: object.GetName(),
	}
	for range 5 {
		sent = work(g, in, sent, nil)
		versions = append(versions, sent)
		in.Detours = nil
		g.Expect(work(g, in, sent, nil)).To(Equal(sent), "nothing may change until the cluster has answered")
		own := config(sent, id)
		if own.UpdateStrategy == nil {
			return sent, append(strategies, "default"), versions
		}
		strategies = append(strategies, string(own.UpdateStrategy.Type))
		in.Detours = render.DetoursIn(carriedOut(sent, own))
		if len(in.Detours) == 0 {
			break
		}
	}
	return sent, strategies, versions
}

func carriedOut(sent render.Work, own workv1.ManifestConfigOption) *workv1.ManifestWork {
	id := own.ResourceIdentifier
	status := workv1.ManifestCondition{
		ResourceMeta: workv1.ManifestResourceMeta{Group: id.Group, Resource: id.Resource, Namespace: id.Namespace, Name: id.Name},
		Conditions:   []metav1.Condition{{Type: workv1.ManifestApplied, Status: metav1.ConditionTrue}},
	}
	status.StatusFeedbacks.Values = []workv1.FeedbackValue{{Name: "fleetwaveReplicas", Value: workv1.FieldValue{Integer: new(int64(7))}}}
	for _, rule := range own.ConditionRules {
		status.Conditions = append(status.Conditions, metav1.Condition{Type: rule.Condition})
	}
	return &workv1.ManifestWork{Spec: sent.Spec, Status: workv1.ManifestWorkStatus{
		Conditions: status.Conditions[:1], ResourceStatus: workv1.ManifestResourceStatus{Manifests: []workv1.ManifestCondition{status}},
	}}
}

func byDefault(manifests ...string) render.Work {
	return render.Work{Spec: fixture.Rollout(manifests...).Spec.ManifestWorkTemplate}
}

func TestEachObjectGetsTheStrategyThatLeavesOthersTheirFields(t *testing.T) {
	const apply, replace, read = "ServerSideApply", "Update ServerSideApply", "CreateOnly Update ServerSideApply"
	web := fixture.Deployment("v1")
	with := func(container string) string { return swapped(web, "name: web, image", container+", name: web, image") }
	unsized := func(manifest string) string { return swapped(manifest, "replicas: 3,", "") }
	spread := swapped(web, "containers:", `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
		{topologyKey: host, namespaces: [a]}, {topologyKey: host, namespaceSelector: {}}]}}, containers:`)
	secret := func(fields string) string { return fixture.Object("Secret", "certs", fields) }
	pulling := fixture.Object("ServiceAccount", "a", "imagePullSecrets: [{name: key}]")
	lacks := func(text string) types.GomegaMatcher { return Not(ContainSubstring(text)) }
	for name, c := range map[string]struct {
		before, after, want string
		sent                types.GomegaMatcher
	}{
		"a new workload":                {"", web, apply, ContainSubstring(`"replicas":3`)},
		"an upgrade leaves a workload":  {web, web, "default", nil},
		"and a CRD":                     {converted, converted, "default", nil},
		"and a ServiceAccount":          {pulling, pulling, "default", nil},
		"and a placeholder":             {validating, validating, "default", ContainSubstring("Cg==")},
		"a changed workload":            {web, fixture.Deployment("v2"), apply, nil},
		"a chart's empty section":       {"", with("env: null"), apply, lacks("null")},
		"a repeated variable":           {"", with("env: [{name: A}, {name: A}]"), "default", nil},
		"an unknown field":              {"", with("colour: red"), "default", nil},
		"a lost setting":                {swapped(web, "replicas", "paused: true, replicas"), web, apply, ContainSubstring(`"paused":null`)},
		"a lost size":                   {web, unsized(web), apply, lacks("replicas")},
		"a lost argument":               {with("args: [a, b]"), with("args: [a]"), apply, nil},
		"a lost variable":               {with("env: [{name: A}, {name: B}]"), with("env: [{name: A}]"), replace, nil},
		"a lost value":                  {with("env: [{name: A, value: a}]"), with("env: [{name: A}]"), replace, nil},
		"a renumbered port":             {with("ports: [{containerPort: 1}]"), with("ports: [{containerPort: 2}]"), replace, nil},
		"a lost variable, with no size": {unsized(with("env: [{name: A}]")), unsized(web), read, lacks("replicas")},
		"items with one key":            {"", spread, apply, nil},
		"one of which loses a field":    {spread, swapped(spread, ", namespaceSelector: {}", ""), replace, nil},
		"an item's empty key":           {"", with("ports: [{containerPort: 1, name: null}]"), apply, nil},
		"a turn to Recreate":            {web, swapped(web, "replicas", "strategy: {type: Recreate}, replicas"), replace, nil},
		"a CRD with no webhook":         {"", swapped(converted, "webhook", "other"), "default", nil},
		"a CRD with its own bundle":     {"", swapped(converted, "service:", "caBundle: YQ==, service:"), "default", nil},
		"a CRD with a placeholder":      {"", swapped(converted, "service:", `caBundle: "", service:`), apply, lacks("caBundle")},
		"a CRD's lost name":             {converted, swapped(converted, ", shortNames: [m]", ""), apply, ContainSubstring(`"shortNames":null`)},
		"a CRD's lost version":          {converted, swapped(converted, ", {name: v2}", ""), apply, nil},
		"a CRD's other endpoint":        {converted, swapped(converted, "service: {name: hook}", "url: there"), replace, nil},
		"an APIService's lost port":     {aggregated, swapped(aggregated, ", port: 8443", ""), apply, ContainSubstring(`"port":null`)},
		"an unverified APIService":      {"", swapped(aggregated, "service:", "insecureSkipTLSVerify: true, service:"), "default", nil},
		"a webhook's placeholder":       {"", validating, "default", lacks("caBundle")},
		"an empty Secret":               {"", secret(""), apply, nil},
		"one that is tidied":            {secret("type: Opaque, data: {}"), secret(""), apply, nil},
		"one that has lost its data":    {secret("data: {a: YQ==}"), secret(""), replace, nil},
		"a Secret with data":            {"", secret("data: {a: YQ==}"), "default", nil},
		"a ServiceAccount's lost secret": {
			fixture.Object("ServiceAccount", "a", "automountServiceAccountToken: true, imagePullSecrets: [{name: key}]"),
			fixture.Object("ServiceAccount", "a", "automountServiceAccountToken: true"), apply, ContainSubstring(`"imagePullSecrets":null`),
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var before render.Work
			if c.before != "" {
				before = byDefault(c.before)
			}
			sent, strategies, _ := deliveries(g, before, c.after)
			g.Expect(strings.Join(strategies, " ")).To(Equal(c.want))
			if c.sent != nil {
				g.Expect(manifest(sent, 0)).To(c.sent)
			}
		})
	}
}

func TestAnAutoscalersCountIsNeverOverwritten(t *testing.T) {
	g := NewWithT(t)
	web := fixture.Deployment("v1")
	withVariable := swapped(web, "name: web, image", "env: [{name: A}], name: web, image")
	sent, strategies, works := deliveries(g, render.Work{}, withVariable, scalerOfWeb)
	g.Expect(strategies).To(HaveExactElements("CreateOnly", "ServerSideApply"))
	g.Expect(manifest(works[0], 0)).To(ContainSubstring(`"replicas":3`), "the manifest gives the first size")
	g.Expect(manifest(sent, 0)).NotTo(ContainSubstring("replicas"))

	sent, strategies, works = deliveries(g, sent, web, scalerOfWeb)
	g.Expect(strategies).To(HaveExactElements("CreateOnly", "Update", "ServerSideApply"))
	g.Expect(manifest(works[1], 0)).To(ContainSubstring(`"replicas":7`))
	for _, detour := range works[:2] {
		g.Expect(config(detour, webID).ConditionRules).To(ContainElement(HaveField("CelExpressions", ConsistOf("false"))),
			"no cluster may finish on a detour")
	}

	fixed, _, _ := deliveries(g, sent, web)
	g.Expect(manifest(fixed, 0)).To(ContainSubstring(`"replicas":3`))
	g.Expect(config(fixed, webID).UpdateStrategy).NotTo(Equal(config(sent, webID).UpdateStrategy),
		"under one manager, a size that is left out would fall to 1")
}

func TestAClusterThatJoinsGetsTheFirstSize(t *testing.T) {
	g := NewWithT(t)
	installed := content(g, fixture.Rollout(fixture.Deployment("v1"), scalerOfWeb))
	sent := work(g, render.Input{Revision: installed, Stable: installed, Baseline: installed}, render.Work{}, nil)
	g.Expect(manifest(sent, 0)).To(ContainSubstring(`"replicas":3`))
	g.Expect(config(sent, webID).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeCreateOnly))
}

func TestARevisionThatWouldResetAnAutoscalersCountIsRefused(t *testing.T) {
	web := fixture.Deployment("v1")
	repeating := swapped(web, "name: web, image", "env: [{name: A}, {name: A}], name: web, image")
	applied, _, _ := deliveries(NewWithT(t), render.Work{}, web, scalerOfWeb)
	chosen := fixture.Rollout(repeating, scalerOfWeb)
	chosen.Spec.ManifestWorkTemplate.ManifestConfigs = []workv1.ManifestConfigOption{
		{ResourceIdentifier: webID, UpdateStrategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeUpdate}},
	}
	refused := MatchError(ContainSubstring("repeats the variable A of container web, and Update would reset its number of replicas"))
	for name, c := range map[string]struct {
		sent render.Work
		next *v1alpha1.FleetRollout
		want types.GomegaMatcher
	}{
		"after server-side apply":        {applied, fixture.Rollout(repeating, scalerOfWeb), refused},
		"after a release":                {firstWork(NewWithT(t), fixture.Releasing(web)), fixture.Rollout(repeating, scalerOfWeb), refused},
		"but not after Update":           {byDefault(web), fixture.Rollout(repeating, scalerOfWeb), Succeed()},
		"nor if the manifest sizes it":   {applied, fixture.Rollout(repeating), Succeed()},
		"nor if the user chooses Update": {applied, chosen, Succeed()},
		"nor if it is released":          {applied, fixture.Releasing(repeating, scalerOfWeb), Succeed()},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			rendering, err := render.Render(render.Input{Revision: content(g, c.next), Sent: c.sent, Handover: &render.Handover{Sent: c.sent}})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(rendering.Bridges.Hazard).To(c.want)
		})
	}
}

func TestAWorkloadThatSomethingElseWroteLosesWhatItsStableRevisionHad(t *testing.T) {
	g := NewWithT(t)
	web := fixture.Deployment("v1")
	in := render.Input{
		Revision: content(g, fixture.Rollout(web)),
		Stable:   content(g, fixture.Releasing(swapped(web, "name: web, image", "env: [{name: A}], name: web, image"))),
	}
	for _, sent := range []render.Work{{}, firstWork(g, fixture.Releasing(web))} {
		g.Expect(config(work(g, in, sent, nil), webID).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeUpdate))
	}
}

func TestARollbackDoesNotReturnToUpdate(t *testing.T) {
	g := NewWithT(t)
	switched, _, _ := deliveries(g, byDefault(converted), swapped(converted, "plural: mice", "plural: mice, categories: [all]"))
	back, strategies, _ := deliveries(g, switched, converted)
	g.Expect(strategies).To(HaveExactElements("ServerSideApply"))
	g.Expect(manifest(back, 0)).To(ContainSubstring(`"categories":null`))
}

func TestADetourWaitsForTheClustersAnswerToThisGeneration(t *testing.T) {
	g := NewWithT(t)
	_, _, works := deliveries(g, render.Work{}, fixture.Deployment("v1"), scalerOfWeb)
	for name, spoil := range map[string]func(*workv1.ManifestWork){
		"an older generation": func(w *workv1.ManifestWork) { w.Generation++ },
		"a refusal":           func(w *workv1.ManifestWork) { w.Status.Conditions[0].Status = metav1.ConditionFalse },
		"no rule evaluated":   func(w *workv1.ManifestWork) { w.Status.ResourceStatus.Manifests[0].Conditions = w.Status.Conditions },
	} {
		answered := carriedOut(works[0], config(works[0], webID))
		spoil(answered)
		g.Expect(render.DetoursIn(answered)).To(BeEmpty(), name)
	}
}

func TestAPreviewSaysWhatStaysAndWhatDoesNot(t *testing.T) {
	g := NewWithT(t)
	web := fixture.Deployment("v1")
	repeating := swapped(web, "name: web}", "name: api}", "name: web, image", "env: [{name: A}, {name: A}], name: web, image")
	before := content(g, fixture.Rollout(swapped(web, "replicas", "strategy: {type: Recreate}, replicas")))
	after := content(g, fixture.Rollout(web, scalerOfWeb, aggregated, repeating))
	applied, warnings := after.Applied()
	g.Expect(applied).To(HaveExactElements(
		HaveField("Keeps", "a reloader's restart, and its number of replicas"), HaveField("Keeps", "an injected caBundle")))
	g.Expect(warnings).To(HaveExactElements(ContainSubstring("repeats the variable A of container web")))
	g.Expect(after.ReplacementsAfter(before)).To(HaveExactElements(ContainSubstring("Deployment web loses spec.strategy")))

	applied, _ = content(g, fixture.Releasing(web)).Applied()
	g.Expect(applied).To(BeEmpty())
}
