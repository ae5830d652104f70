package work_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

func jobAt(name, when string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: %s, annotations: {fleetwave.io/when: %q}}}`,
		name, when)
}

// chart has a Job for each moment, and one for both that come before the pods.
func chart(tag string) *v1alpha1.FleetRollout {
	return fixture.Releasing(fixture.Deployment(tag), jobAt("setup", "pre-install"), jobAt("backup", "pre-upgrade"),
		jobAt("tables", "pre-install,pre-upgrade"), jobAt("seed", "post-install"), jobAt("smoke", "post-upgrade"))
}

// migrating has Jobs with no moments, which its release comes after.
func migrating(tag string, jobs ...string) *v1alpha1.FleetRollout {
	rollout := fixture.Releasing(fixture.Deployment(tag))
	for _, name := range jobs {
		manifests := &rollout.Spec.ManifestWorkTemplate.Workload.Manifests
		*manifests = append(*manifests, fixture.Manifests(jobAt(name, ""))...)
		rollout.Spec.Releases[0].After = append(rollout.Spec.Releases[0].After, v1alpha1.Predecessor{Kind: "Job", Name: name})
	}
	return rollout
}

// site is a cluster that runs the Jobs and the release that it is sent.
type site struct {
	*hub
	name string
	// succeeded has each Job that exists.
	succeeded map[string]bool
	pods      string
}

func (h *hub) site(name string) *site { return &site{hub: h, name: name, succeeded: map[string]bool{}} }

// run lets the cluster and the hub take turns until both rest. It returns what has started, in order: Jobs by their names
// in the template, and pods by their tag. What is broken fails.
func (s *site) run(broken ...string) (started []string) {
	for seen := int64(0); ; {
		s.settle()
		if s.works[s.name].Generation == seen {
			return started
		}
		seen = s.works[s.name].Generation
		started = append(started, s.turn(broken)...)
	}
}

func (s *site) turn(broken []string) (started []string) {
	spec := s.works[s.name].Spec
	present := map[string]bool{}
	for _, manifest := range spec.Workload.Manifests {
		o := s.metadata(manifest)
		present[o.Name] = true
		id := workv1.ResourceIdentifier{Group: "batch", Resource: "jobs", Namespace: o.Namespace, Name: o.Name}
		config, isJob := render.ConfigFor(id, spec.ManifestConfigs)
		if _, exists := s.succeeded[o.Name]; isJob && !exists && config.UpdateStrategy.Type == workv1.UpdateStrategyTypeCreateOnly {
			started = append(started, o.Annotations[v1alpha1.OriginalAnnotation])
			s.succeeded[o.Name] = !slices.Contains(broken, o.Annotations[v1alpha1.OriginalAnnotation])
		}
	}
	maps.DeleteFunc(s.succeeded, func(name string, _ bool) bool { return !present[name] })
	s.apply(s.name)
	s.editWork(s.name, func(w *workv1.ManifestWork) {
		for _, m := range w.Status.ResourceStatus.Manifests {
			if succeeded, exists := s.succeeded[m.ResourceMeta.Name]; exists && !succeeded {
				setStatus(m.Conditions, render.ConditionFailed, metav1.ConditionTrue)
				setStatus(m.Conditions, render.ConditionHealthy, metav1.ConditionFalse)
			}
		}
	})
	return append(started, s.release(broken)...)
}

func setStatus(conditions []metav1.Condition, name string, status metav1.ConditionStatus) {
	if c := meta.FindStatusCondition(conditions, name); c != nil {
		c.Status = status
	}
}

func (s *site) release(broken []string) (started []string) {
	if s.sent(s.name, "Deployment") == "" {
		return nil
	}
	spec := fixture.Decode[v1alpha1.BatchRelease](s.sent(s.name, "BatchRelease")).Spec
	_, tag, _ := strings.Cut(string(spec.Workload.Raw), "web:")
	tag = tag[:2]
	waits := slices.ContainsFunc(spec.After, func(p v1alpha1.Predecessor) bool { return !s.succeeded[p.Name] })
	// OCM creates a workload whatever its release waits for.
	if s.pods == "" || s.pods != tag && !waits && !spec.RolloutPlan.Paused {
		s.pods = tag
		started = []string{tag}
	}
	switch {
	case spec.Fleet.Attempt != s.record(s.name).Attempt:
	case waits, slices.Contains(broken, tag):
		s.fail(s.name)
	default:
		s.report(s.name, v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded})
	}
	return started
}

func (h *hub) order(annotation, argument string) {
	h.rollout.Annotations = map[string]string{annotation: h.rollout.Status.Attempt.ID + argument}
}

func TestJobsRunAtTheirMoments(t *testing.T) {
	// A scene submits a revision or gives an order. Then these start, and the attempt has this outcome.
	type scene struct {
		submit          *v1alpha1.FleetRollout
		order, argument string
		broken, started string
		outcome         v1alpha1.AttemptOutcome
	}
	const done, halted, rolledBack = v1alpha1.OutcomeCompleted, v1alpha1.OutcomeHalted, v1alpha1.OutcomeRolledBack
	const retry = v1alpha1.RetryAnnotation
	install := scene{submit: chart("v1"), started: "setup tables v1 seed", outcome: done}
	upgrade := scene{submit: chart("v2"), started: "backup tables v2 smoke", outcome: done}
	rollingBack := chart("v2")
	rollingBack.Spec.OnFailure = v1alpha1.FailureRollback
	for name, scenes := range map[string][]scene{
		"each upgrade runs them, though they have not changed": {
			install, upgrade, {submit: chart("v3"), started: "backup tables v3 smoke", outcome: done},
		},
		"a retry runs only the one that failed, as often as it does": {
			install,
			{submit: chart("v2"), broken: "tables", started: "backup tables", outcome: halted},
			{order: retry, broken: "tables", started: "tables", outcome: halted},
			{order: retry, broken: "smoke", started: "tables v2 smoke", outcome: halted},
			{order: retry, started: "smoke", outcome: done},
		},
		"a retry of failed pods runs none that has succeeded": {
			install,
			{submit: chart("v2"), broken: "v2", started: "backup tables v2", outcome: halted},
			{order: retry, started: "smoke", outcome: done},
		},
		"a retry of an install is no upgrade": {
			{submit: chart("v1"), broken: "seed", started: "setup tables v1 seed", outcome: halted},
			{order: retry, started: "seed", outcome: done},
			upgrade,
		},
		"an install that got no pods is still owed": {
			{submit: chart("v1"), broken: "tables", started: "setup tables", outcome: halted},
			{submit: chart("v2"), started: "tables v2 seed", outcome: done},
		},
		"an install whose pods failed is owed only what comes after them": {
			{submit: chart("v1"), broken: "v1", started: "setup tables v1", outcome: halted},
			{submit: chart("v2"), started: "backup tables v2 seed", outcome: done},
		},
		"a rollback runs none": {
			install, {submit: rollingBack, broken: "smoke", started: "backup tables v2 smoke v1", outcome: rolledBack},
		},
		"a rollback from before the pods changes none": {
			install, {submit: rollingBack, broken: "backup", started: "backup", outcome: rolledBack},
		},
		"an undo runs none, and the way forward again does": {
			install, upgrade,
			{order: v1alpha1.UndoAnnotation, argument: "/1", started: "v1", outcome: done},
			{order: v1alpha1.UndoAnnotation, argument: "/2", started: "backup tables v2 smoke", outcome: done},
		},
		"a rollout that gains moments is upgraded": {{submit: migrating("v1"), started: "v1", outcome: done}, upgrade},
		"a first install has no pod before its migration": {
			{submit: migrating("v1", "one", "two"), broken: "two", started: "one two", outcome: halted},
			{order: retry, started: "two v1", outcome: done},
		},
		"what is broken already does not hold up a Job before the pods": {
			{submit: migrating("v1", "one"), broken: "one", started: "one", outcome: halted},
			{submit: chart("v2"), started: "setup tables v2 seed", outcome: done},
		},
		"a migration that made its release revert is run again, once": {
			{submit: migrating("v1"), started: "v1", outcome: done},
			{submit: migrating("v2", "one", "two"), broken: "two", started: "one two", outcome: halted},
			{order: retry, started: "two v2", outcome: done},
			{submit: migrating("v3", "one", "two"), broken: "v3", started: "v3", outcome: halted},
			{order: v1alpha1.AbortAnnotation, started: "v2", outcome: rolledBack},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newHub(t, "a").site("a")
			for i, scene := range scenes {
				if scene.submit != nil {
					s.submit(scene.submit.DeepCopy(), oneByOne)
				} else {
					s.order(scene.order, scene.argument)
				}
				s.Expect(strings.Join(s.run(scene.broken), " ")).To(Equal(scene.started), "scene %d", i)
				s.Expect(s.rollout.Status.Outcome).To(Equal(scene.outcome), "scene %d", i)
			}
		})
	}
}

func TestAClusterThatJoinsLaterIsAnInstall(t *testing.T) {
	h := newHub(t, "a")
	a, b := h.site("a"), h.site("b")
	for _, tag := range []string{"v1", "v2"} {
		h.submit(chart(tag), oneByOne)
		a.run()
	}
	h.join("b")
	h.Expect(b.run()).To(Equal([]string{"setup", "tables", "v2", "seed"}))
	h.Expect(a.run()).To(BeEmpty())
}

// If these change, an upgrade of the hub loses a cluster's place, or runs its Jobs again.
func TestTheStoredStepAndTheNamesOfRunsAreFixed(t *testing.T) {
	s := newHub(t, "a").site("a")
	s.submit(chart("v1"), oneByOne)
	s.run()
	s.Expect(s.succeeded).To(HaveKey("tables-3d1000d39f"))
	s.submit(chart("v2"), oneByOne)
	s.run("tables")
	s.order(v1alpha1.RetryAnnotation, "")
	s.run("tables")
	s.Expect(slices.Sorted(maps.Keys(s.succeeded))).To(Equal([]string{
		"backup-1335492ebc", "seed-64d455164f", "setup-3e1b800e49", "tables-f3a581ab0f",
	}))
	s.Expect(s.works["a"].Annotations["fleetwave.io/record"]).To(ContainSubstring(
		`"progress":{"pre":"pre-upgrade","post":"post-upgrade","since":2,"phase":"before","job":1,"leading":2}`))
}

func TestAPauseSendsNoFurtherStep(t *testing.T) {
	s := newHub(t, "a").site("a")
	s.submit(chart("v1"), oneByOne)
	s.settle()
	s.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = true })
	s.Expect(s.run()).To(Equal([]string{"setup"}))
	s.edit(func(spec *v1alpha1.FleetRolloutSpec) { spec.Paused = false })
	s.Expect(s.run()).To(Equal([]string{"tables", "v1", "seed"}))
}

func TestAnAbortedInstallGoesNoFurther(t *testing.T) {
	s := newHub(t, "a").site("a")
	unreleased := chart("v1")
	unreleased.Spec.Releases = nil
	s.submit(unreleased, oneByOne)
	s.settle()
	s.abort()
	s.Expect(s.run()).To(Equal([]string{"setup"}))
}

func TestAServiceIsBridgedAfterAJobAsWithout(t *testing.T) {
	withPort := func(tag, port string) *v1alpha1.FleetRollout {
		web := strings.Replace(fixture.Deployment(tag), "name: web, image", "name: web, ports: [{name: http, containerPort: "+port+"}], image", 1)
		front := fixture.Object("Service", "web", `spec: {selector: {app: web}, ports: [{port: 80, targetPort: `+port+`}]}`)
		return fixture.Releasing(web, front, jobAt("backup", "pre-upgrade"), jobAt("smoke", "post-upgrade"))
	}
	s := newHub(t, "a").site("a")
	s.submit(withPort("v1", "8080"), oneByOne)
	s.run()
	s.submit(withPort("v2", "9090"), oneByOne)
	for _, step := range []struct {
		port    string
		started []string
	}{{`8080`, []string{"backup"}}, {`"http"`, []string{"v2"}}, {`9090`, nil}, {`9090`, []string{"smoke"}}} {
		s.settle()
		s.Expect(s.sent("a", "Service")).To(ContainSubstring(`"targetPort":` + step.port))
		s.Expect(s.turn(nil)).To(Equal(step.started))
	}
}
