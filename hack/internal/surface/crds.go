package surface

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

const crdFolder = "manifests/chart/files/crds"

type schema = apiextensionsv1.JSONSchemaProps

func crdBreaks(_ context.Context, released, current string) ([]string, error) {
	files, err := os.ReadDir(filepath.Join(released, crdFolder))
	if err != nil {
		return nil, err
	}
	var c comparison
	for _, file := range files {
		before, err := readCRD(released, file.Name())
		if err != nil {
			return nil, err
		}
		after, err := readCRD(current, file.Name())
		if errors.Is(err, fs.ErrNotExist) {
			c.breakIf(true, before.Spec.Names.Kind, "removed")
			continue
		}
		if err != nil {
			return nil, err
		}
		c.definitions(before.Spec, after.Spec)
	}
	return c.breaks, nil
}

func readCRD(root, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	text, err := os.ReadFile(filepath.Join(root, crdFolder, name))
	if err != nil {
		return nil, err
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	return crd, yaml.Unmarshal(text, crd)
}

type comparison struct{ breaks []string }

func (c *comparison) breakIf(broken bool, path, what string) {
	if broken {
		c.breaks = append(c.breaks, fmt.Sprintf("CRD %s: %s", path, what))
	}
}

func (c *comparison) definitions(before, after apiextensionsv1.CustomResourceDefinitionSpec) {
	kind := before.Names.Kind
	c.breakIf(after.Names.Kind != kind || after.Scope != before.Scope, kind, "its kind or scope changed")
	c.breakIf(!sets.New(after.Names.ShortNames...).HasAll(before.Names.ShortNames...), kind, "a short name is gone")
	c.breakIf(!sets.New(after.Names.Categories...).HasAll(before.Names.Categories...), kind, "a category is gone")
	for _, old := range before.Versions {
		i := slices.IndexFunc(after.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return v.Name == old.Name && v.Served
		})
		c.breakIf(i < 0, kind, old.Name+" is not served")
		if i >= 0 {
			c.breakIf(!reflect.DeepEqual(old.Subresources, after.Versions[i].Subresources), kind, "its subresources changed")
			c.schemas(kind, *old.Schema.OpenAPIV3Schema, *after.Versions[i].Schema.OpenAPIV3Schema)
		}
	}
}

// schemas notes each way in which after refuses, drops or changes a value that before kept.
func (c *comparison) schemas(path string, before, after schema) {
	c.breakIf(!reflect.DeepEqual(shape(before), shape(after)), path, "its type, default or list type changed")
	c.breakIf(!sets.New(before.Required...).HasAll(after.Required...), path, "it requires another field")
	c.breakIf(after.Pattern != "" && after.Pattern != before.Pattern, path, "its pattern changed")
	c.breakIf(len(after.Enum) > 0 && (len(before.Enum) == 0 || !values(after.Enum).IsSuperset(values(before.Enum))), path, "it lost a value")
	c.breakIf(lowered(before.Maximum, after.Maximum) || lowered(before.MaxLength, after.MaxLength) ||
		lowered(before.MaxItems, after.MaxItems) || lowered(before.MaxProperties, after.MaxProperties), path, "its maximum is lower")
	c.breakIf(raised(before.Minimum, after.Minimum) || raised(before.MinLength, after.MinLength) ||
		raised(before.MinItems, after.MinItems) || raised(before.MinProperties, after.MinProperties), path, "its minimum is higher")
	c.rules(path, before, after)

	for _, name := range slices.Sorted(maps.Keys(before.Properties)) {
		property, kept := after.Properties[name]
		c.breakIf(!kept, path+"."+name, "removed")
		if kept {
			c.schemas(path+"."+name, before.Properties[name], property)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after.Properties)) {
		_, known := before.Properties[name]
		c.breakIf(!known && after.Properties[name].Default != nil, path+"."+name, "a new field's default would change stored objects")
	}
	if before.Items != nil && after.Items != nil {
		c.schemas(path+"[]", *before.Items.Schema, *after.Items.Schema)
	}
	if before.AdditionalProperties != nil && after.AdditionalProperties != nil {
		c.schemas(path+"{}", *before.AdditionalProperties.Schema, *after.AdditionalProperties.Schema)
	}
}

// shape has the parts of a schema that must stay just as they are.
func shape(s schema) schema {
	return schema{
		Type: s.Type, Format: s.Format, Default: s.Default, Nullable: s.Nullable, AnyOf: s.AnyOf, OneOf: s.OneOf, AllOf: s.AllOf,
		ExclusiveMinimum: s.ExclusiveMinimum, ExclusiveMaximum: s.ExclusiveMaximum, XIntOrString: s.XIntOrString,
		XPreserveUnknownFields: s.XPreserveUnknownFields, XEmbeddedResource: s.XEmbeddedResource,
		XListType: s.XListType, XListMapKeys: s.XListMapKeys, XMapType: s.XMapType,
	}
}

// reworded has CEL rules, one a line, that pass just what a released rule passed. Empty it at each release.
//
//go:embed reworded.txt
var reworded string

var (
	selectedField = regexp.MustCompile(`\.\??(\w+)`)
	// presenceRule is true of any object that has all of its fields.
	presenceRule = regexp.MustCompile(`^has\(self\.\w+\)( (==|&&|\|\|) has\(self\.\w+\))*$`)
)

// rules can prove that a new CEL rule lets every old object pass only if it asks for fields that were required. It takes one that names
// a new field on trust.
func (c *comparison) rules(path string, before, after schema) {
	for _, rule := range after.XValidations {
		isReleased := slices.ContainsFunc(before.XValidations, func(old apiextensionsv1.ValidationRule) bool { return old.Rule == rule.Rule })
		if isReleased || slices.Contains(strings.Split(reworded, "\n"), rule.Rule) {
			continue
		}
		var named []string
		for _, match := range selectedField.FindAllStringSubmatch(rule.Rule, -1) {
			named = append(named, match[1])
		}
		alwaysHeld := presenceRule.MatchString(rule.Rule) && sets.New(before.Required...).HasAll(named...)
		namesNew := fieldNames(after).Difference(fieldNames(before)).HasAny(named...)
		c.breakIf(!alwaysHeld && !namesNew, path, "a new rule names no new field: "+rule.Rule)
	}
}

func fieldNames(s schema) sets.Set[string] {
	names := sets.KeySet(s.Properties)
	for _, property := range s.Properties {
		names = names.Union(fieldNames(property))
	}
	if s.Items != nil {
		names = names.Union(fieldNames(*s.Items.Schema))
	}
	return names
}

func values(enum []apiextensionsv1.JSON) sets.Set[string] {
	found := sets.New[string]()
	for _, value := range enum {
		found.Insert(string(value.Raw))
	}
	return found
}

func lowered[T int64 | float64](before, after *T) bool {
	return after != nil && (before == nil || *after < *before)
}

func raised[T int64 | float64](before, after *T) bool {
	return after != nil && (before == nil || *after > *before)
}
