package render

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// override is one that has been checked.
type override struct {
	path       *field.Path
	selector   labels.Selector
	target     v1alpha1.OverrideTarget
	operations []operation
	// helmValues is nil if it has none.
	helmValues *operation
}

// operation is JSON in which placeholders may stand for a cluster's values.
type operation struct {
	path *field.Path
	// raw is a patch of one operation, or a chart's values.
	raw    []byte
	values []string
}

func parseOverride(spec v1alpha1.Override, path *field.Path) (o override, err error) {
	o = override{path: path, selector: labels.Everything(), target: spec.Target}
	if spec.ClusterSelector != nil {
		o.selector, err = metav1.LabelSelectorAsSelector(spec.ClusterSelector)
		if err != nil {
			return o, field.Invalid(path.Child("clusterSelector"), field.OmitValueType{}, err.Error())
		}
	}
	for i, step := range spec.Patch {
		parsed, err := parseOperation(step, path.Child("patch").Index(i))
		if err != nil {
			return o, err
		}
		o.operations = append(o.operations, parsed)
	}
	if spec.HelmValues != nil {
		values, err := withPlaceholders(spec.HelmValues.Raw, path.Child("helmValues"))
		o.helmValues = &values
		return o, err
	}
	return o, nil
}

// takers returns all that may take values from a cluster.
func (o override) takers() []operation {
	if o.helmValues == nil {
		return o.operations
	}
	return append(slices.Clone(o.operations), *o.helmValues)
}

func (c *Content) checkTargets() error {
	for _, o := range c.overrides.list {
		if len(o.operations) > 0 && !slices.ContainsFunc(c.objects, func(manifest object) bool { return manifest.isTarget(o.target) }) {
			return field.Invalid(o.path.Child("target"), strings.TrimSpace(o.target.Kind+" "+o.target.Name), c.noSuchManifest())
		}
	}
	return nil
}

func (o object) isTarget(target v1alpha1.OverrideTarget) bool {
	is := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return o.Kind == target.Kind && is(target.APIVersion, o.content.GetAPIVersion()) &&
		is(target.Namespace, o.namespace) && is(target.Name, o.name)
}

func parseOperation(step v1alpha1.PatchOperation, path *field.Path) (parsed operation, err error) {
	switch takesFrom := step.Op == "move" || step.Op == "copy"; {
	case takesFrom != (step.From != ""):
		return parsed, field.Invalid(path.Child("from"), step.From, "is needed by move and copy, and taken by no other op")
	case (takesFrom || step.Op == "remove") != (step.Value == nil):
		return parsed, field.Invalid(path.Child("value"), field.OmitValueType{}, "is needed by add, replace and test, and taken by no other op")
	case placeholder.MatchString(step.Path + step.From):
		return parsed, field.Invalid(path.Child("path"), step.Path, "a cluster's values can stand only in value")
	}
	raw, err := json.Marshal([]v1alpha1.PatchOperation{step})
	if err != nil {
		return parsed, field.Invalid(path, field.OmitValueType{}, err.Error())
	}
	return withPlaceholders(raw, path.Child("value"))
}

// With returns the content as a cluster with some inputs has it: as the chart renders for them, and with their overrides applied.
func (c *Content) With(encoded string) (*Content, error) {
	inputs, err := url.ParseQuery(encoded)
	if err != nil || encoded == "" {
		return c, err
	}
	patched, err := c.renderedFor(encoded)
	if err != nil {
		return nil, err
	}
	for _, o := range c.overrides.appliedIn(inputs) {
		for i, manifest := range patched.objects {
			if !manifest.isTarget(o.target) {
				continue
			}
			patched.objects[i], err = o.apply(manifest, inputs)
			if err != nil {
				return nil, err
			}
		}
	}
	err = patched.placed(patched.checkObjects())
	switch applied := inputs.Get(overridesKey); {
	case err == nil:
		return patched, nil
	case applied == "":
		return nil, err
	default:
		return nil, fmt.Errorf("after spec.overrides[%s]: %w", strings.ReplaceAll(applied, ".", ","), err)
	}
}

func (o override) apply(target object, inputs url.Values) (object, error) {
	options := jsonpatch.NewApplyOptions()
	options.SupportNegativeIndices = false
	raw := target.raw
	for i, step := range o.operations {
		patch, err := jsonpatch.DecodePatch(step.filledIn(inputs))
		if err == nil {
			raw, err = patch.ApplyWithOptions(raw, options)
		}
		if err == nil && len(raw) > max(MaxManifestBytes, 2*len(target.raw)) {
			err = fmt.Errorf("it grows past %d bytes", max(MaxManifestBytes, 2*len(target.raw)))
		}
		if err != nil {
			return object{}, fmt.Errorf("%s: does not apply to %s: %w", o.path.Child("patch").Index(i), target, err)
		}
	}
	patched, err := parse(raw)
	if err != nil || patched.key != target.key || patched.content.GetAPIVersion() != target.content.GetAPIVersion() {
		return object{}, field.Forbidden(o.path.Child("patch"), "cannot change the apiVersion, kind, namespace or name of "+target.String())
	}
	patched.origin = target.origin
	return patched, nil
}
