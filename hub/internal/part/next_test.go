package part

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

var foreground = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeForeground}

func isBad(_, raw string) bool { return tagIn(raw) == "bad" }

func TestCRDsArriveFirstAndPodsLast(t *testing.T) {
	w := newWorld(t)
	w.send(fixture.Rollout(pods("web", "v1", 0), toy("a", "v1", 2000), toy("b", "v1", 2000), crd("c", "v1", 0)))
	w.expectSteps(
		[]string{"1:", "2: c=v1"},
		[]string{"1:", "2: c=v1", "3: a=v1", "4: b=v1"},
		[]string{"1: web=v1", "2: c=v1", "3: a=v1", "4: b=v1"})
	w.send(fixture.Rollout(pods("web", "v2", 0), toy("a", "v2", 2000), toy("b", "v1", 2000), crd("c", "v2", 0)))
	w.expectSteps(
		[]string{"1: web=v1", "2: c=v2", "3: a=v1", "4: b=v1"},
		[]string{"1: web=v1", "2: c=v2", "3: a=v2", "4: b=v1"},
		[]string{"1: web=v2", "2: c=v2", "3: a=v2", "4: b=v1"})
	w.Expect(w.agent.Names()).To(HaveLen(4), "what is only read is never made")
}

func TestAnObjectMovesUnchangedAndOnlyWhenItMust(t *testing.T) {
	w := newWorld(t)
	w.install(toy("a", "v1", 1000), toy("b", "v1", 1000))
	w.send(fixture.Rollout(toy("a", "v2", 2500), toy("b", "v1", 1000)))
	w.expectSteps([]string{"1:", "2: a=v2 b=v1"})
	w.send(fixture.Rollout(toy("a", "v3", 3500), toy("b", "v3", 1500)))
	w.expectSteps(
		[]string{"1:", "2: a=v2 b=v1", "3: a=v2"},
		[]string{"1:", "2: b=v3", "3: a=v2"},
		[]string{"1:", "2: b=v3", "3: a=v3"})
	w.Expect(w.agent.Deleted).To(BeEmpty())
}

func TestAKeptObjectGivesUpItsContentBeforeAnotherMoves(t *testing.T) {
	w := newWorld(t)
	w.install(toy("a", "v1", 1000), toy("b", "v1", 1500))
	w.send(fixture.Rollout(toy("a", "v2", 3000)))
	w.expectSteps([]string{"1:", "2: a=v2 b=kept"})
	w.Expect(w.agent.Raw("Toy/b")).To(ContainSubstring("v1"))
}

func TestAnObjectWhoseOldContentIsRefusedStillMoves(t *testing.T) {
	w := newWorld(t)
	w.agent.Refuses = isBad
	w.install(toy("a", "v1", 1000), toy("b", "v1", 1000))
	w.install(toy("a", "bad", 1000), toy("b", "v1", 1000))
	w.install(toy("a", "v3", 3500), toy("b", "v1", 1000))
	w.Expect(w.layout()).To(Equal([]string{"1:", "2: b=v1", "3: a=v3"}))
	w.Expect(w.agent.Deleted).To(BeEmpty())
}

func TestWhatHoldsPodsBack(t *testing.T) {
	for name, c := range map[string]struct {
		pace   Pace
		paused bool
		toy    string
		want   Wait
	}{
		"nothing":                        {toy: "v2"},
		"an object that is refused":      {toy: "bad", want: ForObjects},
		"a pause":                        {toy: "v2", paused: true, want: ForResume},
		"not a refusal, on the way back": {toy: "bad", pace: Pace{Back: true}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.agent.Refuses = isBad
			w.install(pods("web", "v1", 0), toy("a", "v1", 0))
			w.pace, w.paused = c.pace, c.paused
			w.send(fixture.Rollout(pods("web", "v2", 0), toy("a", c.toy, 0)))
			w.Expect(w.rest()).To(Equal(c.want))
			w.Expect(strings.Contains(w.agent.Raw("Deployment/web"), `"v2"`)).To(Equal(c.want == ""))
		})
	}
}

func TestARecallTakesOneStepThoughAnObjectHasToMove(t *testing.T) {
	w := newWorld(t)
	w.install(pods("web", "v2", 0), toy("a", "v2", 1000), toy("b", "v2", 1000), crd("c", "v2", 0))
	w.pace = Pace{Back: true, Unreachable: true}
	w.send(fixture.Rollout(pods("web", "v1", 0), toy("a", "v1", 3500), toy("b", "v1", 1000), crd("c", "v1", 0)))
	w.Expect(w.pass().Owed).To(BeEmpty())
	w.Expect(w.layout()).To(Equal([]string{"1: web=v1", "2: c=v1", "3: b=v1 a=kept", "4: a=v1"}))
	w.pace.Unreachable = false
	w.rest()
	w.Expect(w.layout()).To(ContainElement("3: b=v1"))
	w.Expect(w.agent.Deleted).To(BeEmpty())
}

func TestAReleaseThatWaitsToBeReplacedIsPausedAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		pace         Pace
		paused, want bool
	}{
		"not if it has finished": {},
		"if it is superseded":    {pace: Pace{Superseded: true}, want: true},
		"in a rollback":          {pace: Pace{Back: true}, want: true},
		"by a pause":             {paused: true, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.send(fixture.Releasing(fixture.Deployment("v1"), toy("a", "v1", 0)))
			w.rest()
			w.pace, w.paused = c.pace, c.paused
			w.send(fixture.Releasing(fixture.Deployment("v2"), toy("a", "v2", 0)))
			w.pass()
			release := w.parts[First].Contents.pieces[1].Release
			w.Expect(release).To(And(HaveField("Attempt.Number", int64(1)), HaveField("Paused", c.want)))
		})
	}
}

func TestAWorkThatIsMadeAgainDeletesNothingOfWhatItHad(t *testing.T) {
	w := newWorld(t)
	w.option = foreground
	manifests := []string{crd("c", "v1", 0), pods("web", "v1", 0), fixture.Object("Service", "web", "")}
	w.agent.Apply(&workv1.ManifestWork{
		ObjectMeta: metav1.ObjectMeta{Name: nameOf(First)},
		Spec:       workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: fixture.Manifests(manifests...)}},
	})
	w.install(manifests...)
	w.Expect(w.agent.Deleted).To(BeEmpty())
	w.Expect(w.parts[First].Work.Spec.Workload.Manifests).To(HaveLen(1))
}

func TestCRDsGoLast(t *testing.T) {
	w := newWorld(t)
	w.option = foreground
	w.install(crd("toys", "v1", 100), toy("a", "v1", 0), pods("web", "v1", 100))
	w.install(pods("web", "v1", 100))
	w.prunes = true
	w.expectSteps([]string{"1: web=v1", "2: toys=kept"}, []string{"1: web=v1"})
	w.Expect(w.agent.Deleted).To(Equal([]string{"Toy/a", "CustomResourceDefinition/toys"}))
}

// operator has a webhook for some resources, which its Deployment serves.
func operator(tag, rule string, more ...string) []string {
	return append(more, fixture.Deployment(tag), fixture.Object("Service", "hook", "spec: {selector: {app: web}}"),
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: check},
		webhooks: [{name: check.example.com, clientConfig: {service: {namespace: shop, name: hook}}, rules: [`+rule+`]}]}`)
}

func TestAnApplicationsOwnWebhookDoesNotKeepItsPodsFromStarting(t *testing.T) {
	const toys, everything = `{apiGroups: [example.com], resources: [toys]}`, `{apiGroups: ["*"], resources: ["*"]}`
	converted := `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: toys.example.com},
		spec: {group: example.com, names: {plural: toys}, conversion: {webhook: {clientConfig: {service: {namespace: shop, name: hook}}}}}}`
	for name, c := range map[string]struct {
		manifests []string
		want      Wait
	}{
		"that checks a custom resource": {manifests: operator("v1", toys, toy("a", "v1", 0))},
		"that converts one":             {manifests: operator("v1", "", toy("a", "v1", 0), converted)},
		"that checks workloads too":     {manifests: operator("v1", everything, toy("a", "v1", 0))},
		"but another's refusal does":    {manifests: operator("v1", "", toy("a", "v1", 0)), want: ForObjects},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.agent.Refuses = func(name, _ string) bool {
				checksAll := strings.Contains(w.agent.Raw("ValidatingWebhookConfiguration/check"), `"*"`)
				return w.agent.Raw("Deployment/web") == "" && (name == "Toy/a" || name == "Deployment/web" && checksAll)
			}
			w.send(fixture.Rollout(c.manifests...))
			w.Expect(w.rest()).To(Equal(c.want))
			if c.want == "" {
				w.Expect(w.agent.Objects).To(HaveLen(len(c.manifests)))
			} else {
				w.Expect(w.agent.Names()).NotTo(ContainElement("Deployment/web"))
			}
		})
	}
}

func TestAWebhooksRefusalHoldsAnUpgradeUnlessItsServerChanges(t *testing.T) {
	const toys = `{apiGroups: [example.com], resources: [toys]}`
	for server, want := range map[string]Wait{"v1": ForObjects, "v2": ""} {
		w := newWorld(t)
		w.agent.Refuses = isBad
		w.install(operator("v1", toys, toy("a", "v1", 0), pods("other", "v1", 0))...)
		w.send(fixture.Rollout(operator(server, toys, toy("a", "bad", 0), pods("other", "v2", 0))...))
		w.Expect(w.rest()).To(Equal(want), "with the server at %s", server)
	}
}

func TestAWebhookThatRefusesANamespaceCanBeMended(t *testing.T) {
	const namespaces = `{apiGroups: [""], resources: [namespaces]}`
	namespace := func(tag string) string { return padded("v1", "Namespace", "shop", tag, 0) }
	for server, want := range map[string]Wait{"v1": ForFoundations, "v2": ""} {
		w := newWorld(t)
		w.agent.Refuses = isBad
		w.pace.Lenient = true
		w.send(fixture.Rollout(operator("v1", namespaces, namespace("bad"))...))
		w.Expect(w.rest()).To(Equal(ForFoundations), "a webhook that is not there yet is not the cause")
		w.pace.Lenient = false
		w.install(operator("v1", namespaces, namespace("v1"), pods("other", "v1", 0))...)
		w.send(fixture.Rollout(operator(server, namespaces, namespace("bad"), pods("other", "v2", 0))...))
		w.Expect(w.rest()).To(Equal(want), "with the server at %s", server)
	}
}

func TestAReleasedWorkloadThatWasRefusedIsNotMadeBeforeItsConfig(t *testing.T) {
	w := newWorld(t)
	w.agent.Refuses = func(_, raw string) bool { return strings.Contains(raw, "web:invalid") || tagIn(raw) == "bad" }
	w.send(fixture.Releasing(fixture.Deployment("invalid"), toy("a", "v1", 0)))
	w.rest()
	w.send(fixture.Releasing(fixture.Deployment("v2"), toy("a", "bad", 0)))
	w.Expect(w.rest()).To(Equal(ForObjects))
	w.Expect(w.agent.Names()).NotTo(ContainElement("Deployment/web"))
}

func TestEachPartHasTheConfigsOfItsOwnObjects(t *testing.T) {
	w := newWorld(t)
	rollout := fixture.Rollout(toy("a", "v1", 2000), toy("b", "v1", 2000), padded("example.com/v1", "Mouse", "m", "v1", 2000))
	rollout.Spec.ManifestWorkTemplate.ManifestConfigs = fixture.Decode[[]workv1.ManifestConfigOption](`[
		{resourceIdentifier: {group: example.com, resource: toys, namespace: shop, name: b}, updateStrategy: {type: CreateOnly}},
		{resourceIdentifier: {group: example.com, resource: toys, namespace: "*", name: "*"}, updateStrategy: {type: ServerSideApply}},
		{resourceIdentifier: {group: example.com, resource: mice, name: m}, updateStrategy: {type: Update}}]`)
	w.send(rollout)
	w.rest()
	for number, c := range map[int]struct {
		id   workv1.ResourceIdentifier
		want workv1.UpdateStrategyType
	}{
		2: {workv1.ResourceIdentifier{Resource: "toys", Namespace: "shop", Name: "a"}, workv1.UpdateStrategyTypeServerSideApply},
		3: {workv1.ResourceIdentifier{Resource: "toys", Namespace: "shop", Name: "b"}, workv1.UpdateStrategyTypeCreateOnly},
		4: {workv1.ResourceIdentifier{Resource: "mice", Name: "m"}, workv1.UpdateStrategyTypeUpdate},
	} {
		c.id.Group = "example.com"
		own := w.parts[number].Work.Spec.ManifestConfigs
		w.Expect(own).To(HaveEach(HaveField("ResourceIdentifier.Name", c.id.Name)))
		for _, configs := range [][]workv1.ManifestConfigOption{own, Join(w.set()).Spec.ManifestConfigs} {
			config, _ := render.ConfigFor(c.id, configs)
			w.Expect(config.UpdateStrategy).To(HaveField("Type", c.want))
		}
	}
}

func TestAnObjectWithNoNamespaceKeepsItsPartWhenItIsGivenAnother(t *testing.T) {
	w := newWorld(t)
	w.install(toy("a", "v1", 2000), toy("b", "v1", 2000))
	w.edit(3, func(work *workv1.ManifestWork) { work.Status.ResourceStatus.Manifests[0].ResourceMeta.Namespace = "" })
	manifests := fixture.Manifests(strings.Replace(toy("b", "v2", 100), "shop", "mall", 1), toy("a", "v1", 2000))
	goal, err := NewGoal(render.Work{Spec: workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: manifests}}}, 0)
	w.Expect(err).NotTo(HaveOccurred())
	w.write(w.plan(goal), 3)
	w.Expect(w.layout()).To(Equal([]string{"1:", "2: a=v1", "3: b=v2"}))
}

func TestManySmallObjectsAreSplitForTheSakeOfTheirStatus(t *testing.T) {
	defer func(l, f load) { limit, fill = l, f }(limit, fill)
	limit.size, fill.size = render.MaxManifestBytes, render.MaxManifestBytes
	w := newWorld(t)
	var manifests []string
	for i := range 1000 {
		manifests = append(manifests, toy(fmt.Sprint("t", i), "v1", 0))
	}
	w.send(fixture.Rollout(manifests...))
	w.pass()
	w.Expect(w.parts).To(HaveLen(3))
}
