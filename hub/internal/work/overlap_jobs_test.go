package work_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// hooked has a Job before the pods of an install, and another before those of an upgrade.
func hooked(manifests ...string) *v1alpha1.FleetRollout {
	return fixture.Releasing(append(manifests, jobAt("setup", "pre-install"), jobAt("backup", "pre-upgrade"))...)
}

// jobs returns the names in the template of those that a cluster has.
func (s *spoke) jobs() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(s.objects)) {
		if job, found := strings.CutPrefix(name, "Job/"); found {
			written, _, _ := strings.Cut(job, "-")
			names = append(names, written)
		}
	}
	return names
}

// restWithout has the cluster apply the work of only one rollout, so the other's Job never ends.
func (e *estate) restWithout(idle, busy *team) {
	for range 5 {
		e.reconcile(idle)
		e.reconcile(busy)
		e.spokes["a"].sync(busy)
	}
}

func TestARolloutOwnsWhatItHasYetToSendWhileItsJobRuns(t *testing.T) {
	for name, c := range map[string]struct {
		second *v1alpha1.FleetRollout
		waits  string
	}{
		"another Service":     {fixture.Rollout(service("9090")), "Service shop/web"},
		"another release":     {fixture.Releasing(fixture.Deployment("v2")), "Deployment shop/web"},
		"the same workload":   {fixture.Rollout(fixture.Deployment("v1")), "Deployment shop/web"},
		"the same Service":    {second: fixture.Rollout(service("8080"))},
		"the same first Jobs": {hooked(fixture.Deployment("v2")), "Deployment shop/web"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t, "a")
			blue := e.add("blue", hooked(fixture.Deployment("v1"), service("8080")))
			e.reconcile(blue)
			green := e.add("green", c.second)
			e.restWithout(blue, green)
			if c.waits == "" {
				e.Expect(green.ready()).To(BeTrue(), green.message())
			} else {
				e.Expect(green.works).To(BeEmpty())
				e.Expect(green.overlaps()).To(ConsistOf("Waiting blue: " + c.waits + " in a"))
			}
			e.rest()
			e.Expect(blue.ready()).To(BeTrue(), blue.message())
			e.Expect(e.spokes["a"].content("Service/web")).To(ContainSubstring("8080"))
		})
	}
}

func TestATakeOverIsAnUpgradeOnlyOfAnApplicationThatIsThere(t *testing.T) {
	for name, c := range map[string]struct {
		first *v1alpha1.FleetRollout
		job   string
	}{
		"its workload":    {fixture.Releasing(fixture.Deployment("v1"), flags("a1")), "backup"},
		"only its config": {fixture.Rollout(flags("a1")), "setup"},
	} {
		t.Run(name, func(t *testing.T) {
			e, a, blue, green := pair(t, c.first, hooked(fixture.Deployment("v2"), flags("b1")))
			blue.deleting = true
			e.rest()
			e.Expect(green.ready()).To(BeTrue(), green.message())
			e.Expect(a.jobs()).To(ConsistOf(c.job))
			e.Expect(a.deleted).To(BeEmpty())
		})
	}
}

func TestAnHeirThatHasFailedIsStillNoInstall(t *testing.T) {
	e, a, blue, green := pair(t, fixture.Releasing(fixture.Deployment("v1")), fixture.Releasing(fixture.Deployment("broken")))
	blue.deleting = true
	e.rest()
	green.submit(hooked(fixture.Deployment("v2")), allAtOnce)
	e.rest()
	e.Expect(green.ready()).To(BeTrue(), green.message())
	e.Expect(a.jobs()).To(ConsistOf("backup"))
}

func TestAnHeirRunsAJobThatTheLastOwnerRanInAnAttemptOfTheSameNumber(t *testing.T) {
	e, a, blue, green := pair(t, hooked(fixture.Deployment("v1")), hooked(fixture.Deployment("v3")))
	blue.submit(hooked(fixture.Deployment("v2")), allAtOnce)
	green.submit(hooked(fixture.Deployment("v4")), allAtOnce)
	e.rest()
	blue.deleting = true
	e.rest()
	e.Expect(a.jobs()).To(ConsistOf("backup"))
	e.Expect(a.deleted).To(ContainElement(HavePrefix("Job/backup")), "the one that is left is the heir's own")
}

func TestAnHeirKeepsWhatWasMadeForTheInstallAsItIs(t *testing.T) {
	password := func(value string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: password, annotations: {fleetwave.io/when: pre-install}},
			data: {password: ` + value + `}}`
	}
	for _, tag := range []string{"v2", "broken"} {
		t.Run(tag, func(t *testing.T) {
			e, a, blue, green := pair(t, hooked(fixture.Deployment("v1"), password("YQ==")), hooked(fixture.Deployment(tag), password("Yg==")))
			blue.deleting = true
			e.rest()
			e.Expect(green.ready()).To(Equal(tag != "broken"), green.message())
			e.Expect(a.content("Secret/password")).To(ContainSubstring("YQ=="))
		})
	}
}

func TestAClusterThatComesBackIsStillOwedItsJob(t *testing.T) {
	e := newEstate(t, "a", "b")
	a := e.spokes["a"]
	blue := e.add("blue", hooked(fixture.Deployment("v1")))
	e.rest()
	green := e.add("green", fixture.Releasing(fixture.Deployment("v3")))
	green.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = true })
	blue.submit(hooked(fixture.Deployment("v2")), `{type: All, all: {progressDeadline: 20s, maxFailures: 1}}`)
	e.reconcile(blue)
	blue.selectOnly("b")
	for range 30 {
		e.reconcile(blue)
		e.spokes["b"].sync(blue)
	}
	e.Expect(blue.record("a").Ownership.Yielded).To(BeTrue(), blue.message())
	e.rest()
	e.Expect(a.jobs()).NotTo(ContainElement("backup"))

	blue.selectOnly("a", "b")
	e.rest()
	e.Expect(a.content(webName)).To(ContainSubstring("web:v2"))
	e.Expect(a.jobs()).To(ContainElement("backup"))
}

func TestAnHeirGoesThroughTheDetoursThatTheLastOwnersWorkloadNeeds(t *testing.T) {
	const autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop, name: web},
		spec: {maxReplicas: 9, scaleTargetRef: {kind: Deployment, name: web}}}`
	withVariable := strings.Replace(fixture.Deployment("v1"), "name: web, image", "env: [{name: A}], name: web, image", 1)
	const create, update = workv1.UpdateStrategyTypeCreateOnly, workv1.UpdateStrategyTypeUpdate
	const apply = workv1.UpdateStrategyTypeServerSideApply
	for name, c := range map[string]struct {
		first, second []string
		strategies    []workv1.UpdateStrategyType
	}{
		"none for a new image": {[]string{fixture.Deployment("v1")}, []string{fixture.Deployment("v2")}, []workv1.UpdateStrategyType{apply}},
		"no update of an autoscaled size": {
			[]string{fixture.Deployment("v1"), autoscaler}, []string{fixture.Deployment("v2"), autoscaler},
			[]workv1.UpdateStrategyType{create, apply},
		},
		"one for a lost field": {[]string{withVariable}, []string{fixture.Deployment("v2")}, []workv1.UpdateStrategyType{update, apply}},
		"two if it is autoscaled": {
			[]string{withVariable, autoscaler}, []string{fixture.Deployment("v2"), autoscaler}, []workv1.UpdateStrategyType{create, update, apply},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e, a, blue, green := pair(t, fixture.Rollout(c.first...), fixture.Rollout(c.second...))
			blue.deleting = true
			var strategies []workv1.UpdateStrategyType
			for range 10 {
				e.reconcile(blue)
				a.sync(blue)
				e.reconcile(green)
				a.sync(green)
				if green.works["a"] != nil {
					strategies = append(strategies, green.strategyOn("a").Type)
				}
			}
			e.Expect(slices.Compact(strategies)).To(Equal(c.strategies))
			e.Expect(blue.works).To(BeEmpty())
			e.Expect(a.deleted).To(BeEmpty())
		})
	}
}
