package manifest

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func templateWith(annotations, env string) (template corev1.PodTemplateSpec) {
	text := fmt.Appendf(nil, `{metadata: {annotations: {%s}}, spec: {containers: [{name: web, env: [%s]}]}}`, annotations, env)
	utilruntime.Must(yaml.UnmarshalStrict(text, &template))
	return template
}

// owning returns a manager of the annotation "at" and the variable AT.
func owning(manager, more string) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Manager: manager, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{` + more + `"f:template":{
		"f:metadata":{"f:annotations":{"f:at":{}}},
		"f:spec":{"f:containers":{"k:{\"name\":\"web\"}":{"f:env":{"k:{\"name\":\"AT\"}":{".":{},"f:name":{}}}}}}}}}`)}
}

func TestAManifestIsGivenWhatReloadersHaveAdded(t *testing.T) {
	both, none := templateWith("at: one", "{name: AT}"), templateWith("", "")
	stakater := func(value string) corev1.PodTemplateSpec {
		return templateWith("reloader.stakater.com/last-reloaded-from: "+value, "{name: STAKATER_DB_SECRET, value: "+value+"}")
	}
	for name, c := range map[string]struct {
		manager              metav1.ManagedFieldsEntry
		live, manifest, want corev1.PodTemplateSpec
	}{
		"by any controller":           {owning("reloader", ""), both, none, both},
		"but not a person's variable": {owning("kubectl-set", ""), both, none, templateWith("at: one", "")},
		"nor what the agent wrote":    {owning(FieldManager, ""), both, none, none},
		"nor what OCM wrote":          {owning("work-agent-unscaled", ""), both, none, none},
		"nor what an installer wrote": {owning("helm", `"f:selector":{},`), both, none, none},
		"nor what admission added":    {metav1.ManagedFieldsEntry{}, both, none, none},
		"the manifest's own value stands": {
			owning("reloader", ""), both, templateWith("at: two", "{name: AT, value: two}"), templateWith("at: two", "{name: AT, value: two}"),
		},
		"but not over a reloader's name": {metav1.ManagedFieldsEntry{}, stakater("new"), stakater("old"), stakater("new")},
		"in the order that the pods have": {
			owning("reloader", ""), templateWith("", "{name: AT}, {name: A}"), templateWith("", "{name: A}"),
			templateWith("", "{name: AT}, {name: A}"),
		},
		"or last, where the variables change": {
			owning("reloader", ""), templateWith("", "{name: AT}, {name: A}"), templateWith("", "{name: B}"),
			templateWith("", "{name: B}, {name: AT}"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			got := c.manifest.DeepCopy()
			added := marksOn(c.live, []metav1.ManagedFieldsEntry{c.manager}).putOn(got, c.live)
			g.Expect(SameTemplate(*got, c.want)).To(BeTrue(), "got %v", got)
			added.takeOff(got)
			g.Expect(got.Annotations).To(HaveLen(len(c.manifest.Annotations)), "no mark may be stored")
			g.Expect(got.Spec.Containers[0].Env).To(HaveLen(len(c.manifest.Spec.Containers[0].Env)))
		})
	}
}

func TestPodsFromBeforeARestartAreStableOnceAReleaseHasSucceeded(t *testing.T) {
	g, v := NewWithT(t), viewOf()
	v.Known.ChangesPods = false
	v.Stable.Spec.Template = templateWith("at: two, "+restartAnnotation+": now", "{name: A}")
	v.marks = marksOn(v.Stable.Spec.Template, []metav1.ManagedFieldsEntry{owning("reloader", "")})
	before := templateWith("at: one", "{name: A}")
	g.Expect(v.Restarting(before)).To(BeFalse(), "a release that is under way has to tell them apart")

	v.Release.Status.RollingState = v1alpha1.RolloutSucceed
	g.Expect(v.Restarting(before)).To(BeTrue())
	g.Expect(v.Restarting(templateWith("at: one", "{name: B}"))).To(BeFalse())
}

func TestDifferencesNameFieldsAndNoValue(t *testing.T) {
	NewWithT(t).Expect(differences(templateWith("example.com/a: x", "{name: A, value: secret}"), templateWith("b: x", "{name: A}"))).To(
		HaveExactElements("metadata.annotations.b", "metadata.annotations.example.com/a", "spec.containers.0.env.0.value"))
}
