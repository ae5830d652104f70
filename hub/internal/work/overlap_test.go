package work_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

const (
	flagsName     = "ConfigMap/flags"
	bareNamespace = `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`
)

func flags(value string) string {
	return fixture.Object("ConfigMap", "flags", "data: {mode: "+value+"}")
}

func own(name string) string { return fixture.Object("ConfigMap", name, "data: {of: "+name+"}") }

func labelledNamespace(value string) string {
	return `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: ` + value + `}}}`
}

// configured has pods that read the flags.
func configured(tag string) string {
	return strings.Replace(fixture.Deployment(tag), "name: web, image", "name: web, envFrom: [{configMapRef: {name: flags}}], image", 1)
}

func deletingAll(rollout *v1alpha1.FleetRollout) *v1alpha1.FleetRollout {
	rollout.Spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeForeground}
	return rollout
}

// pair has one cluster, in which blue has come to rest before green is added.
func pair(t *testing.T, first, second *v1alpha1.FleetRollout) (e *estate, a *spoke, blue, green *team) {
	e = newEstate(t, "a")
	blue = e.add("blue", first)
	e.rest()
	green = e.add("green", second)
	e.rest()
	return e, e.spokes["a"], blue, green
}

func TestARolloutThatWouldChangeAnothersObjectWaitsBeforeAnyWrite(t *testing.T) {
	for name, c := range map[string]struct {
		first, second *v1alpha1.FleetRollout
		objects       string
	}{
		"other content":            {fixture.Rollout(flags("a1")), fixture.Rollout(flags("b1"), own("green")), "ConfigMap shop/flags"},
		"a workload and a Service": {released("v1"), released("v2"), "Deployment shop/web, Service shop/web"},
		"a second release":         {released("v1"), released("v1"), "Deployment shop/web"},
		"a released workload":      {released("v1"), fixture.Rollout(fixture.Deployment("v2")), "Deployment shop/web"},
		"a Namespace's labels":     {fixture.Rollout(labelledNamespace("a")), fixture.Rollout(labelledNamespace("b")), "Namespace shop"},
	} {
		t.Run(name, func(t *testing.T) {
			e, _, blue, green := pair(t, c.first, c.second)
			e.Expect(green.works).To(BeEmpty())
			e.Expect(green.overlaps()).To(ConsistOf("Waiting blue: " + c.objects + " in a"))
			e.Expect(green.rollout.Status.Holds).To(ConsistOf(HaveField("Kind", v1alpha1.HoldOtherOwner)))
			e.Expect(green.message()).To(ContainSubstring("a: waits for FleetRollout apps/blue to let go of " + c.objects))
			e.Expect(blue.ready()).To(BeTrue())
			e.Expect(blue.works["a"].Generation).To(BeNumerically("<=", 2))
		})
	}
}

func TestRolloutsThatAgreeWaitForNothing(t *testing.T) {
	const autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop, name: web},
		spec: {maxReplicas: 9, scaleTargetRef: {kind: Deployment, name: web}}}`
	with := func(rollout *v1alpha1.FleetRollout, strategy string) *v1alpha1.FleetRollout {
		rollout.Spec.ManifestWorkTemplate.ManifestConfigs = fixture.Decode[[]workv1.ManifestConfigOption](
			`[{resourceIdentifier: {resource: configmaps, namespace: shop, name: flags}, updateStrategy: ` + strategy + `}]`)
		return rollout
	}
	for name, c := range map[string]struct {
		first, second *v1alpha1.FleetRollout
		overlaps      []string
	}{
		"the same content": {fixture.Rollout(flags("a1")), fixture.Rollout(flags("a1")), []string{"Shared blue: ConfigMap shop/flags in a"}},
		"the same workload, which only the first releases": {
			released("v1"), fixture.Rollout(fixture.Deployment("v1")), []string{"Shared blue: Deployment shop/web in a"},
		},
		"the same workload with its autoscaler": {
			fixture.Rollout(fixture.Deployment("v1"), autoscaler), fixture.Rollout(fixture.Deployment("v1"), autoscaler),
			[]string{"Shared blue: Deployment shop/web, HorizontalPodAutoscaler shop/web in a"},
		},
		"a bare Namespace first":  {fixture.Rollout(bareNamespace), fixture.Rollout(labelledNamespace("b")), nil},
		"a bare Namespace second": {fixture.Rollout(labelledNamespace("a")), fixture.Rollout(bareNamespace), nil},
		"one that only reads":     {fixture.Rollout(flags("a1")), with(fixture.Rollout(flags("b1")), "{type: ReadOnly}"), nil},
		"one that only creates": {
			fixture.Rollout(flags("a1")), with(fixture.Rollout(flags("b1")), "{type: CreateOnly}"),
			[]string{"Shared blue: ConfigMap shop/flags in a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e, _, _, green := pair(t, c.first, c.second)
			e.Expect(green.ready()).To(BeTrue(), green.message())
			e.Expect(green.overlaps()).To(Equal(c.overlaps))
		})
	}
}

func TestTheOwnerMayChangeASharedObjectAndTheOtherReportsIt(t *testing.T) {
	e, a, blue, green := pair(t, fixture.Rollout(flags("a1")), fixture.Rollout(flags("a1"), own("one")))
	blue.submit(fixture.Rollout(flags("a2")), allAtOnce)
	e.rest()
	a.sync(green)
	e.Expect(a.content(flagsName)).To(ContainSubstring("a2"))
	e.Expect(green.ready()).To(BeTrue())
	e.Expect(green.overlaps()).To(ConsistOf("Differs blue: ConfigMap shop/flags in a"))
	e.Expect(green.message()).To(ContainSubstring("FleetRollout apps/blue has sent other content for ConfigMap shop/flags"))

	green.submit(fixture.Rollout(flags("a1"), own("two")), allAtOnce)
	e.rest()
	e.Expect(a.objects).To(HaveKey("ConfigMap/two"), "a revision that leaves it as it was does not wait")

	green.submit(fixture.Rollout(flags("b1"), own("two")), allAtOnce)
	e.rest()
	e.Expect(green.overlaps()).To(ContainElement("Waiting blue: ConfigMap shop/flags in a"))

	green.submit(fixture.Rollout(flags("a2"), own("two")), allAtOnce)
	e.rest()
	e.Expect(green.ready()).To(BeTrue())
	e.Expect(green.overlaps()).To(ConsistOf("Shared blue: ConfigMap shop/flags in a"))
}

func TestARollbackNeitherWaitsNorOverwrites(t *testing.T) {
	e, a, blue, green := pair(t, fixture.Rollout(flags("a1")), fixture.Releasing(fixture.Deployment("v1"), flags("a1")))
	blue.submit(fixture.Rollout(flags("a2")), allAtOnce)
	e.rest()
	bad := fixture.Releasing(fixture.Deployment("broken"), flags("a2"))
	bad.Spec.OnFailure = v1alpha1.FailureRollback
	green.submit(bad, allAtOnce)
	e.rest()
	e.Expect(green.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeRolledBack))
	e.Expect(a.content(flagsName)).To(ContainSubstring("a2"))
	e.Expect(green.overlaps()).To(ConsistOf("Differs blue: ConfigMap shop/flags in a"))
}

func TestAnOverlapFromBeforeAnUpgradeIsReportedAndLeftAlone(t *testing.T) {
	e := newEstate(t, "a")
	e.unaware = true
	blue := e.add("blue", fixture.Rollout(flags("a1")))
	e.rest()
	green := e.add("green", fixture.Rollout(flags("b1")))
	e.rest()
	blue.legacy, green.legacy = true, true
	versions := blue.version + green.version

	e.unaware = false
	e.rest()
	e.Expect(blue.version + green.version).To(Equal(versions))
	e.Expect(blue.overlaps()).To(ConsistOf("Contested green: ConfigMap shop/flags in a"))
	e.Expect(green.overlaps()).To(ConsistOf("Contested blue: ConfigMap shop/flags in a"))

	blue.submit(fixture.Rollout(flags("a2")), allAtOnce)
	e.rest()
	e.spokes["a"].sync(green)
	e.Expect(e.spokes["a"].content(flagsName)).To(ContainSubstring("a2"))
	e.Expect(green.overlaps()).To(ConsistOf("Differs blue: ConfigMap shop/flags in a"))
}

func TestTheOtherTakesOverWhenTheOwnerLetsGo(t *testing.T) {
	app := func(more ...string) *v1alpha1.FleetRollout {
		return fixture.Releasing(append([]string{configured("v2"), flags("a2")}, more...)...)
	}
	for name, letGo := range map[string]func(*team){
		"by being deleted":           func(blue *team) { blue.deleting = true },
		"by losing the cluster":      func(blue *team) { blue.selectOnly() },
		"by a revision without them": func(blue *team) { blue.submit(fixture.Rollout(own("blue")), allAtOnce) },
		"by being detached": func(blue *team) {
			blue.edit(func(spec *v1alpha1.FleetRolloutSpec) {
				spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
			})
			blue.deleting = true
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t, "a")
			a := e.spokes["a"]
			blue := e.add("blue", fixture.Releasing(configured("v1"), flags("a1"), own("blue")))
			e.rest()
			blue.submit(app(own("blue")), allAtOnce)
			e.rest()
			e.Expect(a.content(webName)).To(ContainSubstring("flags-"), "its pods name a copy of their config")
			rolls := a.rolls

			green := e.add("green", app())
			green.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = true })
			letGo(blue)
			e.rest()
			e.Expect(blue.works).To(HaveKey("a"))
			e.Expect(blue.waiting+blue.message()).To(ContainSubstring(
				"waits for FleetRollout apps/green to take over"), "the old work stays, and its status says why")

			green.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = false })
			e.rest()
			e.Expect(green.ready()).To(BeTrue(), green.message())
			e.Expect(green.overlaps()).To(BeEmpty())
			e.Expect(blue.waiting + blue.message()).NotTo(ContainSubstring("green"))
			e.Expect(a.rolls).To(Equal(rolls))
			e.Expect(a.deleted).To(Or(BeEmpty(), HaveEach("ConfigMap/blue")))
			e.Expect(a.objects[webName].owners.UnsortedList()).To(ConsistOf(green))
		})
	}
}

func TestAnHeirThatFailsLeavesThePodsWhatTheyNeed(t *testing.T) {
	e, a, blue, green := pair(t,
		fixture.Releasing(configured("v1"), flags("a1"), own("blue"), service("8080")),
		fixture.Releasing(configured("broken"), flags("b1"), service("8080"), own("green")))
	blue.deleting = true
	e.rest()
	e.Expect(green.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeHalted))
	e.Expect(a.content(flagsName)).To(ContainSubstring("a1"))
	e.Expect(a.deleted).To(BeEmpty())
	e.Expect(blue.waiting).To(ContainSubstring("waits for FleetRollout apps/green to take over"))

	green.submit(fixture.Releasing(configured("v2"), flags("b1"), service("8080")), allAtOnce)
	e.rest()
	e.Expect(green.ready()).To(BeTrue(), green.message())
	e.Expect(blue.works).To(BeEmpty())
	e.Expect(a.deleted).To(ContainElement("ConfigMap/blue"))
}

func TestAnHeirsServiceIsBridgedFromTheLastOwnersPods(t *testing.T) {
	serving := func(tag, port string) *v1alpha1.FleetRollout {
		web := strings.Replace(fixture.Deployment(tag), "name: web, image", "name: web, ports: [{name: http, containerPort: "+port+"}], image", 1)
		return fixture.Releasing(web, fixture.Object("Service", "web", `spec: {selector: {app: web}, ports: [{port: 80, targetPort: `+port+`}]}`))
	}
	e, a, blue, green := pair(t, serving("v1", "8080"), serving("v2", "9090"))
	blue.deleting = true
	for green.works["a"] == nil {
		e.reconcile(blue)
		a.sync(blue)
		e.reconcile(green)
	}
	e.Expect(green.sent("a", "Service")).To(ContainSubstring(`"targetPort":"http"`))
	e.rest()
	e.Expect(a.content("Service/web")).To(ContainSubstring(`"targetPort":9090`))
}

func TestAFollowerWithOtherContentTakesOverInANewAttempt(t *testing.T) {
	e, a, blue, green := pair(t, fixture.Rollout(flags("a1")), fixture.Rollout(flags("a1")))
	blue.submit(fixture.Rollout(flags("a2")), allAtOnce)
	e.rest()
	blue.deleting = true
	e.rest()
	e.Expect(green.rollout.Status.Attempt.Number).To(BeEquivalentTo(2))
	e.Expect(a.content(flagsName)).To(ContainSubstring("a1"))
	e.Expect(a.deleted).To(BeEmpty())
}

func TestAClusterThatComesBackBeforeItsHeirBeginsLosesNothing(t *testing.T) {
	e, a, blue, green := pair(t, released("v1"), released("v2"))
	green.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = true })
	blue.selectOnly()
	e.rest()
	e.Expect(blue.sent("a", "BatchRelease")).To(BeEmpty())
	blue.selectOnly("a")
	green.selectOnly()
	e.rest()
	e.Expect(blue.ready()).To(BeTrue(), blue.message())
	e.Expect(blue.on("v1")).To(ConsistOf("a"))
	e.Expect(a.deleted).To(BeEmpty())
	e.Expect(a.rolls).To(BeZero())
}

func TestARolloutThatHasRolledBackAwaitsTheOwnerOfAClusterThatJoins(t *testing.T) {
	e := newEstate(t, "a", "b")
	blue := e.add("blue", released("v1"))
	blue.selectOnly("a")
	green := e.add("green", released("v2"))
	green.selectOnly("b")
	e.rest()
	bad := released("broken")
	bad.Spec.OnFailure = v1alpha1.FailureRollback
	green.submit(bad, allAtOnce)
	e.rest()
	green.selectOnly("a", "b")
	e.rest()
	e.Expect(green.overlaps()).To(ConsistOf("Waiting blue: Deployment shop/web, Service shop/web in a"))
	e.Expect(green.view().Facts(green.given()).Awaited).To(HaveKey(blue.rollout.Reference()), "or nothing would wake it")

	blue.deleting = true
	e.rest()
	e.Expect(green.on("v2")).To(ConsistOf("a", "b"))
	e.Expect(blue.works).To(BeEmpty())
	e.Expect(e.spokes["a"].deleted).To(BeEmpty())
}

func TestANamespaceThatAnotherUsesOutlastsARolloutThatDeletesAll(t *testing.T) {
	e, a, _, green := pair(t, fixture.Rollout(bareNamespace, own("blue")), deletingAll(fixture.Rollout(bareNamespace, own("green"))))
	green.deleting = true
	e.rest()
	e.Expect(green.works).To(BeEmpty())
	e.Expect(a.deleted).To(ConsistOf("ConfigMap/green"))
}
