package render

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// slimCRDs takes the descriptions out of each CRD that would not fit a work with them. Only `kubectl explain` reads those.
func slimCRDs(objects []object) (err error) {
	for i, o := range objects {
		if o.GroupKind != crdKind || sizeOf(objects[i:i+1]) <= MaxManifestBytes {
			continue
		}
		objects[i], err = o.edited(func(content *unstructured.Unstructured) {
			versions, _, _ := unstructured.NestedFieldNoCopy(content.Object, "spec", "versions")
			list, _ := versions.([]any)
			for _, version := range list {
				fields, _ := version.(map[string]any)
				root, _, _ := unstructured.NestedFieldNoCopy(fields, "schema", "openAPIV3Schema")
				dropDescriptions(root)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// dropDescriptions takes a schema or a list of them. It goes by keyword, since a property or a default may be called description too.
func dropDescriptions(schema any) {
	switch node := schema.(type) {
	case []any:
		for _, item := range node {
			dropDescriptions(item)
		}
	case map[string]any:
		delete(node, "description")
		for _, keyword := range []string{"items", "additionalProperties", "allOf", "anyOf", "oneOf", "not"} {
			dropDescriptions(node[keyword])
		}
		properties, _ := node["properties"].(map[string]any)
		for _, property := range properties {
			dropDescriptions(property)
		}
	}
}
