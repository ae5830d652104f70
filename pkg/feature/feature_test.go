package feature

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

const (
	oldSpec = `{properties: {mode: {enum: [Slow]}, hooks: {items: {properties: {url: {}}}}, workload: {}}}`
	newSpec = `{properties: {mode: {enum: [Slow, Fast]}, hooks: {items: {properties: {url: {}, ca: {properties: {name: {}}}}}},
  limits: {additionalProperties: {properties: {max: {}}}}, workload: {}}}`
)

func crdsWith(t *testing.T, spec string) []apiextensionsv1.CustomResourceDefinition {
	var crd apiextensionsv1.CustomResourceDefinition
	text := `{spec: {names: {kind: K}, versions: [{name: v1alpha1, schema: {openAPIV3Schema: {properties: {spec: ` + spec + `}}}}]}}`
	NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &crd)).To(Succeed())
	return []apiextensionsv1.CustomResourceDefinition{crd}
}

func buildWith(t *testing.T, spec string) catalog {
	return catalog{specs: specsOf(crdsWith(t, spec)), given: offered(specsOf(crdsWith(t, oldSpec)))}
}

func TestAFeatureIsKnownOnlyIfTheProgramAndTheCRDHaveIt(t *testing.T) {
	g := NewWithT(t)
	g.Expect(buildWith(t, newSpec).known(crdsWith(t, newSpec))).To(HaveExactElements(
		"K.spec.hooks.ca", "K.spec.hooks.ca.name", "K.spec.limits", "K.spec.limits.max", "K.spec.mode=Fast"))
	g.Expect(buildWith(t, newSpec).known(crdsWith(t, oldSpec))).To(BeEmpty())
	g.Expect(buildWith(t, oldSpec).known(crdsWith(t, newSpec))).To(BeEmpty())
	g.Expect(buildWith(t, newSpec).known(nil)).To(BeEmpty())
}

func TestASpecUsesOnlyTheNewThingsThatItSets(t *testing.T) {
	for spec, want := range map[string]string{
		`{"mode":"Slow","hooks":[{"url":"u"}],"workload":{"limits":{}}}`: "",
		`{"mode":"Fast"}`: "K.spec.mode=Fast",
		`{"hooks":[{"url":"u"},{"ca":{"name":"n"}}]}`: "K.spec.hooks.ca K.spec.hooks.ca.name",
		`{"limits":{"a":{"max":0}}}`:                  "K.spec.limits K.spec.limits.max",
		`{"limits":null,"typo":1,"mode":"Other"}`:     "",
		`{"hooks":"no list"}`:                         "",
	} {
		NewWithT(t).Expect(strings.Join(buildWith(t, newSpec).used("K", []byte(spec)), " ")).To(Equal(want), spec)
	}
	NewWithT(t).Expect(buildWith(t, newSpec).used("Other", []byte(`{"mode":"Fast"}`))).To(BeEmpty())
}

func TestTheCRDsStillHaveAllOfTheFirstRelease(t *testing.T) {
	g := NewWithT(t)
	g.Expect(builtIn().given).To(HaveKey("BatchRelease.spec.rolloutPlan.rolloutBatches.pause"))
	g.Expect(sets.List(builtIn().given.Difference(offered(builtIn().specs)))).To(BeEmpty())
}
