package render

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// ChartInputs are those of a cluster's inputs that the source's build depends on. The clusters that have the same share one rendering.
// They are "" for any source but a chart.
type ChartInputs string

// ChartInputs leaves out what only patches use.
func (all Overrides) ChartInputs(encoded string) ChartInputs {
	if !all.forChart {
		return ""
	}
	inputs := decodeInputs(encoded)
	listed := strings.Split(inputs.Get(overridesKey), ".")
	own := url.Values{versionKey: {inputs.Get(versionKey)}}
	var applied []string
	for i, o := range all.list {
		if o.helmValues == nil || !slices.Contains(listed, strconv.Itoa(i)) {
			continue
		}
		applied = append(applied, strconv.Itoa(i))
		for _, name := range o.helmValues.values {
			own.Set(name, inputs.Get(name))
		}
	}
	if len(applied) > 0 {
		own.Set(overridesKey, strings.Join(applied, "."))
	}
	return ChartInputs(own.Encode())
}

// HasHelmValues reports whether the values of any cluster may differ from the spec's.
func (all Overrides) HasHelmValues() bool {
	return slices.ContainsFunc(all.list, func(o override) bool { return o.helmValues != nil })
}

// HelmValues are those of one override, as JSON.
type HelmValues struct {
	// Field is where they stand in the FleetRollout.
	Field string
	Data  []byte
}

// HelmValues returns those that some inputs ask for, in order, and with the cluster's values in them.
func (all Overrides) HelmValues(in ChartInputs) (layers []HelmValues) {
	inputs := decodeInputs(string(in))
	for _, o := range all.appliedIn(inputs) {
		if o.helmValues != nil {
			layers = append(layers, HelmValues{Field: o.helmValues.path.String(), Data: o.helmValues.filledIn(inputs)})
		}
	}
	return layers
}

// KubeVersion is "" if the cluster has not told its own.
func (in ChartInputs) KubeVersion() string { return decodeInputs(string(in)).Get(versionKey) }

// SameButForVersion reports whether two inputs, of either kind, differ at most in the version of Kubernetes.
func SameButForVersion[Inputs ~string](a, b Inputs) bool {
	if a == b {
		return true
	}
	first, second := decodeInputs(string(a)), decodeInputs(string(b))
	first.Del(versionKey)
	second.Del(versionKey)
	return first.Encode() == second.Encode()
}

// decodeInputs is for what InputsFor has encoded.
func decodeInputs(encoded string) url.Values {
	inputs, _ := url.ParseQuery(encoded)
	return inputs
}
