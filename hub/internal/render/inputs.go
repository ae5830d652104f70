package render

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// maxValues bounds the record on each work, which holds those that the cluster was sent.
const maxValues = 32

// Inputs list the overrides that apply under one key, and for a chart the version of Kubernetes under another. Their other keys are those
// of values.
const (
	overridesKey = "overrides"
	versionKey   = "kube"
)

var (
	// A placeholder has no quote or backslash, so in JSON it can only lie within one string.
	placeholder = regexp.MustCompile(`\{\{ *cluster\.([^{}"\\ ]*) *\}\}`)
	valueName   = regexp.MustCompile(`^(name|(labels|claims)\..+)$`)
)

// Overrides know what a revision takes from a cluster. They need none of its manifests.
type Overrides struct {
	list []override
	// forChart is true if the source is a Helm chart.
	forChart bool
}

// ParseOverrides checks all but the targets. The source may be nil.
func ParseOverrides(specs []v1alpha1.Override, source *v1alpha1.Source) (Overrides, error) {
	all := Overrides{forChart: source != nil && source.Helm != nil}
	values := sets.New[string]()
	for i, spec := range specs {
		o, err := parseOverride(spec, field.NewPath("spec", "overrides").Index(i))
		if err != nil {
			return Overrides{}, err
		}
		if o.helmValues != nil && !all.forChart {
			return Overrides{}, field.Forbidden(o.helmValues.path, "needs spec.source.helm")
		}
		for _, taker := range o.takers() {
			values.Insert(taker.values...)
			if values.Len() > maxValues {
				return Overrides{}, field.Invalid(taker.path, field.OmitValueType{},
					fmt.Sprintf("the overrides may use %d different values of a cluster", maxValues))
			}
		}
		all.list = append(all.list, o)
	}
	return all, nil
}

func withPlaceholders(raw []byte, path *field.Path) (operation, error) {
	parsed := operation{path: path, raw: raw}
	for _, found := range placeholder.FindAllSubmatch(raw, -1) {
		if !valueName.Match(found[1]) {
			return parsed, field.Invalid(path, string(found[0]), "a cluster has name, labels.KEY and claims.NAME")
		}
		parsed.values = append(parsed.values, string(found[1]))
	}
	return parsed, nil
}

func (o operation) filledIn(inputs url.Values) []byte {
	return placeholder.ReplaceAllFunc(o.raw, func(found []byte) []byte {
		// No string fails to marshal.
		quoted, _ := json.Marshal(inputs.Get(string(placeholder.FindSubmatch(found)[1])))
		return quoted[1 : len(quoted)-1]
	})
}

// InputsFor is that of the content's overrides.
func (c *Content) InputsFor(cluster *clusterv1.ManagedCluster) (string, error) {
	return c.overrides.InputsFor(cluster)
}

// InputsFor returns all that the rendering takes from a cluster: which overrides apply, the values that they use, and for a chart the
// version of Kubernetes. It is in the form of a URL's query, and is "" if it takes nothing.
func (all Overrides) InputsFor(cluster *clusterv1.ManagedCluster) (string, error) {
	inputs := url.Values{}
	var applied []string
	for i, o := range all.list {
		if !o.selector.Matches(labels.Set(cluster.Labels)) {
			continue
		}
		applied = append(applied, strconv.Itoa(i))
		for _, taker := range o.takers() {
			for _, name := range taker.values {
				value, found := valueOf(cluster, name)
				if !found {
					return "", fmt.Errorf("%s: the cluster has no value for cluster.%s", taker.path, name)
				}
				inputs.Set(name, value)
			}
		}
	}
	if len(applied) > 0 {
		inputs.Set(overridesKey, strings.Join(applied, "."))
	}
	if all.forChart {
		inputs.Set(versionKey, cluster.Status.Version.Kubernetes)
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

// appliedIn returns the overrides that some inputs list, in order.
func (all Overrides) appliedIn(inputs url.Values) (applied []override) {
	listed := strings.Split(inputs.Get(overridesKey), ".")
	for i, o := range all.list {
		if slices.Contains(listed, strconv.Itoa(i)) {
			applied = append(applied, o)
		}
	}
	return applied
}
