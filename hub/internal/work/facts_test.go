package work_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

func (h *hub) facts(cluster string) fleet.Cluster { return h.view().Facts(h.given()).Clusters[cluster] }

func pending(message string) OmegaMatcher {
	return HaveField("Verdict", And(HaveField("Outcome", proof.Pending), HaveField("Message", ContainSubstring(message))))
}

func TestWhatAWorkSaysOfItsCluster(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*workv1.ManifestWork)
		want OmegaMatcher
	}{
		"as it was sent": {func(*workv1.ManifestWork) {}, HaveField("Verdict.Outcome", proof.Healthy)},
		"not applied":    {func(w *workv1.ManifestWork) { w.Status.Conditions = nil }, And(HaveField("Applied", false), pending("to apply"))},
		"being deleted":  {func(w *workv1.ManifestWork) { w.DeletionTimestamp = &metav1.Time{} }, HaveField("Deleting", true)},
		"no record":      {func(w *workv1.ManifestWork) { w.Annotations = nil }, HaveField("Unusable", ContainSubstring("restore it"))},
		"another's name": {func(w *workv1.ManifestWork) { w.Name = "other" }, HaveField("Record", BeNil())},
		"edited and applied": {func(w *workv1.ManifestWork) {
			w.Generation++
			w.Status.Conditions[0].ObservedGeneration++
			w.Spec.ManifestConfigs = nil
		}, pending("someone else changed")},
		"the hub's OCM dropped its rules": {
			func(w *workv1.ManifestWork) { w.Spec.ManifestConfigs[0].ConditionRules = nil }, pending("upgrade OCM"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, "a")
			h.install(fixture.Rollout(fixture.Deployment("v1")))
			h.works["a"] = h.works["a"].DeepCopy()
			h.works["a"].ResourceVersion = h.nextVersion()
			c.edit(h.works["a"])
			h.Expect(h.facts("a")).To(c.want)
		})
	}
}

func listening(tag, portName string, port int) *v1alpha1.FleetRollout {
	ports := fmt.Sprintf("{ports: [{name: %q, containerPort: %d}], name: web, image", portName, port)
	return fixture.Rollout(strings.Replace(fixture.Deployment(tag), "{name: web, image", ports, 1),
		fixture.Object("Service", "web", fmt.Sprintf("spec: {selector: {app: web}, ports: [{port: 80, targetPort: %d}]}", port)))
}

func TestABridgedClusterIsHealthyOnlyOnceItsServiceHasFollowed(t *testing.T) {
	h := newHub(t, "a")
	h.install(listening("v1", "http", 8080))
	h.submit(listening("v2", "http", 9090), allAtOnce)
	h.settle()
	h.Expect(h.sent("a", "Service")).To(ContainSubstring(`"targetPort":"http"`))
	h.Expect(h.facts("a").Verdict.Message).To(Equal(proof.Unapplied))

	h.apply("a")
	h.Expect(h.facts("a")).To(pending("moving its Services"))
	h.settle()
	h.Expect(h.sent("a", "Service")).To(ContainSubstring(`"targetPort":9090`))
	h.apply("a")
	h.Expect(h.facts("a").Verdict.Outcome).To(Equal(proof.Healthy))
}

func TestAClusterThatMissedTheStepWhichMadeAChangeSafeHasAHazard(t *testing.T) {
	h := newHub(t, "a", "late")
	h.install(listening("v1", "", 8080))
	h.setReachable("late", metav1.ConditionUnknown)
	h.submit(listening("v2", "http", 8080), allAtOnce)
	h.settle()
	h.succeed("a")
	h.submit(listening("v3", "http", 9090), allAtOnce)
	h.settle()
	h.setReachable("late", metav1.ConditionTrue)
	h.Expect(h.facts("late").Hazard).To(ContainSubstring("from 8080 to 9090"))
	h.Expect(h.facts("a").Hazard).To(BeEmpty())
}

func TestARevisionIsRefusedBeforeAnyClusterIsTouched(t *testing.T) {
	web := fixture.Deployment
	unpatchable := fixture.Rollout(web("v2"))
	unpatchable.Spec.Overrides = fixture.Decode[[]v1alpha1.Override](`[{target: {kind: Deployment}, patch: [{op: remove, path: /absent}]}]`)
	for want, c := range map[string]struct{ from, to *v1alpha1.FleetRollout }{
		"spec.manifestWorkTemplate.workload.manifests: Invalid": {released("v1"), fixture.Releasing(web(strings.Repeat("x", 512_000)))},
		"a: spec.overrides[0].patch[0]: does not apply":         {released("v1"), unpatchable},
		"a: spec.manifestWorkTemplate.workload.manifests: Forb": {listening("v1", "", 8080), listening("v2", "http", 9090)},
	} {
		h := newHub(t, "a")
		h.install(c.from)
		h.submit(c.to, allAtOnce)
		facts, start := h.view().NextAttempt(h.given())
		h.Expect(facts.InvalidSpec).To(HavePrefix(want))
		h.Expect(start).To(BeNil())
	}
}
