package render

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// maxValues bounds the record on each work, which holds those that the cluster was sent.
const maxValues = 32

// overridesKey is where inputs list the overrides that apply. Their other keys are those of values.
const overridesKey = "overrides"

var (
	// A placeholder has no quote or backslash, so in JSON it can only lie within one string.
	placeholder = regexp.MustCompile(`\{\{ *cluster\.([^{}"\\ ]*) *\}\}`)
	valueName   = regexp.MustCompile(`^(name|(labels|claims)\..+)$`)
)

// override is one that has been checked.
type override struct {
	path     *field.Path
	selector labels.Selector
	// targets are positions in the template.
	targets    []int
	operations []operation
}

type operation struct {
	// raw is a patch of this one operation.
	raw    []byte
	values []string
}

func (c *Content) parseOverrides() error {
	values := sets.New[string]()
	for i, spec := range c.spec.Overrides {
		o := override{path: field.NewPath("spec", "overrides").Index(i), selector: labels.Everything()}
		var err error
		if spec.ClusterSelector != nil {
			o.selector, err = metav1.LabelSelectorAsSelector(spec.ClusterSelector)
			if err != nil {
				return field.Invalid(o.path.Child("clusterSelector"), field.OmitValueType{}, err.Error())
			}
		}
		for position, manifest := range c.objects {
			if manifest.isTarget(spec.Target) {
				o.targets = append(o.targets, position)
			}
		}
		if len(o.targets) == 0 {
			named := strings.TrimSpace(spec.Target.Kind + " " + spec.Target.Name)
			return field.Invalid(o.path.Child("target"), named, "spec.manifestWorkTemplate has no such manifest")
		}
		for j, step := range spec.Patch {
			parsed, err := parseOperation(step, o.path.Child("patch").Index(j))
			if err != nil {
				return err
			}
			o.operations = append(o.operations, parsed)
			values.Insert(parsed.values...)
			if values.Len() > maxValues {
				return field.Invalid(o.path.Child("patch").Index(j).Child("value"), field.OmitValueType{},
					fmt.Sprintf("the overrides may use %d different values of a cluster", maxValues))
			}
		}
		c.overrides = append(c.overrides, o)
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
	parsed.raw, err = json.Marshal([]v1alpha1.PatchOperation{step})
	if err != nil {
		return parsed, field.Invalid(path, field.OmitValueType{}, err.Error())
	}
	for _, found := range placeholder.FindAllSubmatch(parsed.raw, -1) {
		if !valueName.Match(found[1]) {
			return parsed, field.Invalid(path.Child("value"), string(found[0]), "a cluster has name, labels.KEY and claims.NAME")
		}
		parsed.values = append(parsed.values, string(found[1]))
	}
	return parsed, nil
}

// InputsFor returns all that the rendering takes from a cluster: which overrides apply, and the values that they use.
// It is in the form of a URL's query, and is "" if none applies.
func (c *Content) InputsFor(cluster *clusterv1.ManagedCluster) (string, error) {
	inputs := url.Values{}
	var applied []string
	for i, o := range c.overrides {
		if !o.selector.Matches(labels.Set(cluster.Labels)) {
			continue
		}
		applied = append(applied, strconv.Itoa(i))
		for j, step := range o.operations {
			for _, name := range step.values {
				value, found := valueOf(cluster, name)
				if !found {
					return "", fmt.Errorf("%s: the cluster has no value for cluster.%s", o.path.Child("patch").Index(j).Child("value"), name)
				}
				inputs.Set(name, value)
			}
		}
	}
	if len(applied) > 0 {
		inputs.Set(overridesKey, strings.Join(applied, "."))
	}
	return inputs.Encode(), nil
}

func valueOf(cluster *clusterv1.ManagedCluster, name string) (value string, found bool) {
	switch source, key, _ := strings.Cut(name, "."); source {
	case "labels":
		value, found = cluster.Labels[key]
		return value, found
	case "claims":
		for _, claim := range cluster.Status.ClusterClaims {
			if claim.Name == key {
				return claim.Value, true
			}
		}
		return "", false
	default:
		return cluster.Name, true
	}
}

// With returns the content with the overrides of some inputs applied.
func (c *Content) With(encoded string) (*Content, error) {
	inputs, err := url.ParseQuery(encoded)
	if err != nil || encoded == "" {
		return c, err
	}
	patched := c.clone()
	applied := strings.Split(inputs.Get(overridesKey), ".")
	for i, o := range c.overrides {
		if !slices.Contains(applied, strconv.Itoa(i)) {
			continue
		}
		for _, position := range o.targets {
			patched.objects[position], err = o.apply(patched.objects[position], inputs)
			if err != nil {
				return nil, err
			}
		}
	}
	if err := patched.checkObjects(); err != nil {
		return nil, fmt.Errorf("after spec.overrides[%s]: %w", strings.Join(applied, ","), err)
	}
	return patched, nil
}

func (o override) apply(target object, inputs url.Values) (object, error) {
	options := jsonpatch.NewApplyOptions()
	options.SupportNegativeIndices = false
	raw := target.raw
	for i, step := range o.operations {
		patch, err := jsonpatch.DecodePatch(placeholder.ReplaceAllFunc(step.raw, func(found []byte) []byte {
			// No string fails to marshal.
			quoted, _ := json.Marshal(inputs.Get(string(placeholder.FindSubmatch(found)[1])))
			return quoted[1 : len(quoted)-1]
		}))
		if err == nil {
			raw, err = patch.ApplyWithOptions(raw, options)
		}
		if err == nil && len(raw) > MaxManifestBytes {
			err = fmt.Errorf("it grows past %d bytes", MaxManifestBytes)
		}
		if err != nil {
			return object{}, fmt.Errorf("%s: does not apply to %s: %w", o.path.Child("patch").Index(i), target, err)
		}
	}
	patched, err := parse(raw)
	if err != nil || patched.key != target.key || patched.content.GetAPIVersion() != target.content.GetAPIVersion() {
		return object{}, field.Forbidden(o.path.Child("patch"), "cannot change the apiVersion, kind, namespace or name of "+target.String())
	}
	return patched, nil
}
