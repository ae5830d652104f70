// Package feature names the fields and enum values that a cluster's kinds have gained since the first release. An older
// agent or CRD drops those without a word, so the agent lists the ones that it knows, and the hub the ones that it uses.
// Both lists come from the CRDs, so a new field needs no entry anywhere.
package feature

import (
	_ "embed"
	"encoding/json"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/manifests"
)

// firstRelease has what every agent knows. It never changes.
//
//go:embed first-release.txt
var firstRelease string

// catalog is what one build knows.
type catalog struct {
	// specs has the schema of each kind's spec.
	specs map[string]*apiextensionsv1.JSONSchemaProps
	given sets.Set[string]
}

// CRDs returns the names of those that an agent reads.
func CRDs() []string { return []string{"batchreleases.fleetwave.io", "metrictemplates.fleetwave.io"} }

var builtIn = sync.OnceValue(func() catalog {
	var crds []apiextensionsv1.CustomResourceDefinition
	for _, name := range CRDs() {
		plural, group, _ := strings.Cut(name, ".")
		file, err := manifests.Files.ReadFile("chart/files/crds/" + group + "_" + plural + ".yaml")
		utilruntime.Must(err)
		var crd apiextensionsv1.CustomResourceDefinition
		utilruntime.Must(yaml.Unmarshal(file, &crd))
		crds = append(crds, crd)
	}
	return catalog{specs: specsOf(crds), given: sets.New(strings.Fields(firstRelease)...)}
})

// Known returns, sorted, the features that both this program and a cluster's CRDs have.
func Known(installed []apiextensionsv1.CustomResourceDefinition) []string {
	return builtIn().known(installed)
}

// Used returns, sorted, the features that the JSON of a spec sets. A kind that no agent reads uses none.
func Used(kind string, spec []byte) []string { return builtIn().used(kind, spec) }

func (c catalog) known(installed []apiextensionsv1.CustomResourceDefinition) []string {
	return sets.List(offered(c.specs).Intersection(offered(specsOf(installed))).Difference(c.given))
}

func (c catalog) used(kind string, spec []byte) []string {
	found := sets.New[string]()
	if schema := c.specs[kind]; schema != nil {
		addUsed(found, kind+".spec", schema, spec)
	}
	return sets.List(found.Difference(c.given))
}

func specsOf(crds []apiextensionsv1.CustomResourceDefinition) map[string]*apiextensionsv1.JSONSchemaProps {
	specs := map[string]*apiextensionsv1.JSONSchemaProps{}
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			if version.Name == v1alpha1.GroupVersion.Version && version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
				specs[crd.Spec.Names.Kind] = new(version.Schema.OpenAPIV3Schema.Properties["spec"])
			}
		}
	}
	return specs
}

func offered(specs map[string]*apiextensionsv1.JSONSchemaProps) sets.Set[string] {
	found := sets.New[string]()
	for kind, schema := range specs {
		addOffered(found, kind+".spec", schema)
	}
	return found
}

// addOffered gives the items of a list, and the values of a map, the path of the list or the map.
func addOffered(found sets.Set[string], path string, schema *apiextensionsv1.JSONSchemaProps) {
	found.Insert(path)
	for _, value := range schema.Enum {
		found.Insert(withValue(path, value.Raw))
	}
	for name, property := range schema.Properties {
		addOffered(found, path+"."+name, &property)
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		addOffered(found, path, schema.Items.Schema)
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		addOffered(found, path, schema.AdditionalProperties.Schema)
	}
}

// addUsed passes over what does not fit the schema, which the cluster's API server refuses or no agent knows.
func addUsed(found sets.Set[string], path string, schema *apiextensionsv1.JSONSchemaProps, value json.RawMessage) {
	if string(value) == "null" {
		return
	}
	found.Insert(path)
	var items []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case len(schema.Enum) > 0:
		for _, allowed := range schema.Enum {
			if string(allowed.Raw) == string(value) {
				found.Insert(withValue(path, value))
			}
		}
	case schema.Items != nil && json.Unmarshal(value, &items) == nil:
		for _, item := range items {
			addUsed(found, path, schema.Items.Schema, item)
		}
	case schema.AdditionalProperties != nil && json.Unmarshal(value, &fields) == nil:
		for _, field := range fields {
			addUsed(found, path, schema.AdditionalProperties.Schema, field)
		}
	case len(schema.Properties) > 0 && json.Unmarshal(value, &fields) == nil:
		for name, field := range fields {
			if property, known := schema.Properties[name]; known {
				addUsed(found, path+"."+name, &property, field)
			}
		}
	}
}

func withValue(path string, value []byte) string {
	return path + "=" + strings.Trim(string(value), `"`)
}
