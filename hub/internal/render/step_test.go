package render_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

func annotated(kind, name, annotations string) string {
	version := cmp.Or(map[string]string{"Job": "batch/v1"}[kind], "v1")
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {namespace: shop, name: %s, annotations: {%s}}}`,
		version, kind, name, annotations)
}

func at(kind, name, when string, order int) string {
	return annotated(kind, name, fmt.Sprintf(`fleetwave.io/when: %q, fleetwave.io/order: "%d"`, when, order))
}

func stepWork(g *WithT, in render.Input, step render.Step, previous render.Work) render.Work {
	in.Rollout = store
	rendering, err := render.AtStep(in, step, previous)
	g.Expect(err).NotTo(HaveOccurred())
	w, err := rendering.Work(previous, render.Keep, nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return w
}

// contents names a work's own objects as the template does. It marks with + those that are only created, and with ? those only read.
func contents(g *WithT, w render.Work) string {
	marks := map[workv1.UpdateStrategyType]string{workv1.UpdateStrategyTypeCreateOnly: "+", workv1.UpdateStrategyTypeReadOnly: "?"}
	var names []string
	for i := range len(w.Spec.Workload.Manifests) - w.Kept {
		o := metadata(g, w, i)
		name := cmp.Or(o.Annotations[v1alpha1.OriginalAnnotation], o.Name)
		id := workv1.ResourceIdentifier{Group: o.GroupVersionKind().Group, Resource: render.Plural(o.Kind), Namespace: o.Namespace, Name: o.Name}
		if o.Kind == "BatchRelease" {
			name = "release"
		} else if strategy := config(w, id).UpdateStrategy; strategy != nil {
			name += marks[strategy.Type]
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

// follow returns the work of each step of a course.
func follow(g *WithT, in render.Input, course render.Course, previous render.Work) (steps []string, last render.Work) {
	for {
		previous = stepWork(g, in, render.Step{Course: course}, previous)
		steps = append(steps, contents(g, previous))
		if course.Phase == render.Whole {
			return steps, previous
		}
		course = in.Revision.Next(course)
	}
}

func TestEachStepHasWhatIsDue(t *testing.T) {
	const both = "pre-install, pre-upgrade"
	web := fixture.Deployment("v1")
	for name, tc := range map[string]struct{ manifests, install, upgrade, back []string }{
		"Jobs go by their order, and then by name": {
			manifests: []string{web, at("Job", "c", both, 0), at("Job", "b", both, 0), at("Job", "a", "pre-install", 9)},
			install:   []string{"b+", "b? c+", "b? c? a+", "web+ b? c? a? release"},
			upgrade:   []string{"b+ web+ c? a? release", "b? c+ web+ a? release", "web+ b? c? release"},
			back:      []string{"web+ release"},
		},
		"one Job runs before the pods and after them": {
			manifests: []string{web, at("Job", "check", "pre-install,post-install", 0)},
			install:   []string{"check+", "web+ check? release", "web+ check? check+ release", "web+ check? check? release"},
			upgrade:   []string{"web+ release"},
			back:      []string{"web+ release"},
		},
		"a Job gets what its pod may need, and nothing that serves": {
			manifests: []string{web, fixture.Object("Service", "front", ""), fixture.Object("Secret", "token", ""),
				at("Job", "a", both, 0), at("ServiceAccount", "runner", both, 0), at("ConfigMap", "late", both, 1)},
			install: []string{"token runner a+", "web+ front token runner late a? release"},
			upgrade: []string{"runner a+ web+ front token late release", "web+ front token runner late a? release"},
			back:    []string{"web+ front token runner late release"},
		},
		"what is made for the install is never changed or dropped": {
			manifests: []string{web, at("Secret", "password", "pre-install", 0), at("Service", "extra", "post-upgrade", 0)},
			install:   []string{"web+ password release"},
			upgrade:   []string{"web+ password+ release", "web+ password+ extra release"},
			back:      []string{"web+ password+ extra release"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			c := content(g, fixture.Releasing(tc.manifests...))
			steps, w := follow(g, render.Input{Revision: c}, c.Begin(v1alpha1.PreInstall, v1alpha1.PostInstall, 1), render.Work{})
			g.Expect(steps).To(Equal(tc.install))
			steps, w = follow(g, render.Input{Revision: c, Stable: c}, c.Begin(v1alpha1.PreUpgrade, v1alpha1.PostUpgrade, 2), w)
			g.Expect(steps).To(Equal(tc.upgrade))
			steps, _ = follow(g, render.Input{Revision: c, Stable: c}, c.Begin("", "", 3), w)
			g.Expect(steps).To(Equal(tc.back))
		})
	}
}

func TestNothingThatRunsChangesBeforeAnUpgradesJob(t *testing.T) {
	g := NewWithT(t)
	version := func(tag string) *render.Content {
		return content(g, fixture.Releasing(fixture.Deployment(tag), fixture.Object("ConfigMap", "mode", "data: {a: "+tag+"}"),
			fixture.Object("Secret", "for-"+tag, ""), at("Job", "migrate", "pre-upgrade", 0)))
	}
	v1, v2, v3 := version("v1"), version("v2"), version("v3")
	_, before := follow(g, render.Input{Revision: v1}, render.Course{}, render.Work{})
	step := render.Step{Course: v2.Begin(v1alpha1.PreUpgrade, v1alpha1.PostUpgrade, 2)}
	w := stepWork(g, render.Input{Revision: v2, Stable: v1, Handover: &render.Handover{Sent: before, Previous: v1}}, step, before)
	g.Expect(contents(g, w)).To(HavePrefix("for-v2 migrate+ "))
	g.Expect(w.Spec.Workload.Manifests[2:]).To(Equal(before.Spec.Workload.Manifests))
	g.Expect(w.Spec.ManifestConfigs[0].ConditionRules).NotTo(ContainElement(HaveField("CelExpressions", ContainElement(
		ContainSubstring("Suspended")))))

	// A release of v2 that is under way must not go on meanwhile.
	_, unfinished := follow(g, render.Input{Revision: v2, Stable: v1}, step.Course, before)
	step.Course.Since++
	w = stepWork(g, render.Input{Revision: v3, Stable: v1, Handover: &render.Handover{Sent: unfinished, Previous: v2}}, step, unfinished)
	g.Expect(releaseAt(w, len(w.Spec.Workload.Manifests)-w.Kept-1).RolloutPlan.Paused).To(BeTrue())
}

func TestANewWorkloadWaitsForTheJobsThatItComesAfter(t *testing.T) {
	const afterJob, afterDB = `after: [{kind: Job, name: migrate}]`, `after: [{kind: StatefulSet, name: db}]`
	for want, rollout := range map[string]*v1alpha1.FleetRollout{
		"migrate+ db+ release release":      application(afterJob, `{}`),
		"migrate+ release release":          application(afterDB, "{"+afterJob+"}"),
		"migrate+ web+ db+ release release": application(afterDB, `{}`),
	} {
		g := NewWithT(t)
		in := render.Input{Revision: content(g, rollout)}
		g.Expect(contents(g, stepWork(g, in, render.Step{}, render.Work{}))).To(Equal(want))
		whole := firstWork(g, rollout)
		g.Expect(work(g, in, whole, nil).Spec.ManifestConfigs).To(Equal(stepWork(g, in, render.Step{}, whole).Spec.ManifestConfigs))
		g.Expect(contents(g, stepWork(g, in, render.Step{}, whole))).To(Equal(contents(g, whole)), "what is sent is never taken back")
	}
}

func TestHelmsOwnAnnotationsTimeNothing(t *testing.T) {
	g := NewWithT(t)
	rollout := fixture.Releasing(fixture.Deployment("v1"),
		annotated("Job", "migrate", "helm.sh/hook: pre-upgrade"), annotated("Job", "smoke", "helm.sh/hook: post-install"))
	rollout.Spec.Releases[0].After = []v1alpha1.Predecessor{{Kind: "Job", Name: "migrate"}}
	c := content(g, rollout)
	step := render.Step{Course: c.Begin(v1alpha1.PreInstall, v1alpha1.PostInstall, 1)}
	in := render.Input{Revision: c, Attempt: v1alpha1.Attempt{Number: 7, ID: "abc"}}
	g.Expect(stepWork(g, in, step, render.Work{})).To(Equal(firstWork(g, rollout)))
}

func TestTheScheduleSaysWhatWaitsForAJobAndWhetherItIsNew(t *testing.T) {
	g := NewWithT(t)
	parsed := func(more ...string) *render.Content {
		c, err := parse(application(`after: [{kind: Job, name: migrate}]`, `{}`, more...))
		g.Expect(err).NotTo(HaveOccurred())
		return c
	}
	g.Expect(parsed(annotated("Job", "warm", "")).Schedule(parsed())).To(Equal([]render.JobRun{
		{Namespace: "shop", Name: "migrate", Before: []v1alpha1.WorkloadReference{fixture.Web}, Unchanged: true},
		{Namespace: "shop", Name: "warm"},
	}))
}

func TestAMistakenMomentIsNamed(t *testing.T) {
	web := fixture.Deployment("v1")
	waitsForPost := fixture.Releasing(web, at("Job", "smoke", "post-upgrade", 0))
	waitsForPost.Spec.Releases[0].After = []v1alpha1.Predecessor{{Kind: "Job", Name: "smoke"}}
	for want, rollout := range map[string]*v1alpha1.FleetRollout{
		`[1].metadata.annotations[fleetwave.io/when]: Unsupported value: "test"`: fixture.Rollout(web, at("Job", "a", "pre-install,test", 0)),

		`[fleetwave.io/order]: Invalid value: "1st"`: fixture.Rollout(annotated("Job", "a", "fleetwave.io/order: 1st")),
		`[fleetwave.io/when]: Required value`:        fixture.Rollout(annotated("Job", "a", `fleetwave.io/order: "1"`)),
		"make it a Job":                              fixture.Rollout(web, at("Pod", "a", "pre-install", 0)),
		"at least one manifest must be without":      fixture.Rollout(at("Job", "a", "pre-install", 0)),
		`"Job smoke": runs only after the pods`:      waitsForPost,

		"a workload in spec.releases": fixture.Releasing(edited("name: web", "name: web, annotations: {fleetwave.io/when: pre-install}")),
	} {
		_, err := parse(rollout)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
