package render

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var (
	namespaceKind   = schema.GroupKind{Kind: "Namespace"}
	configMapKind   = schema.GroupKind{Kind: "ConfigMap"}
	secretKind      = schema.GroupKind{Kind: "Secret"}
	accountKind     = schema.GroupKind{Kind: "ServiceAccount"}
	jobKind         = schema.GroupKind{Group: "batch", Kind: v1alpha1.JobKind}
	claimKind       = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	crdKind         = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	deploymentKind  = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	statefulSetKind = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	daemonSetKind   = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	routeKind       = schema.GroupKind{Group: "gateway.networking.k8s.io", Kind: "HTTPRoute"}
	releaseKind     = schema.GroupKind{Group: v1alpha1.GroupVersion.Group, Kind: "BatchRelease"}
)

// key identifies an object, whatever its API version.
type key struct {
	schema.GroupKind
	namespace, name string
}

func keyOf(ref v1alpha1.WorkloadReference) key {
	return key{GroupKind: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind(), namespace: ref.Namespace, name: ref.Name}
}

func (k key) String() string { return fmt.Sprintf("%s %s/%s", k.Kind, k.namespace, k.name) }

// object is a manifest of any kind. It is never changed once parsed.
type object struct {
	key
	content *unstructured.Unstructured
	// raw is content with sorted keys.
	raw []byte
	// origin is set only in a revision with references.
	origin origin
}

func parse(raw []byte) (object, error) {
	if known := knownForm(raw); known != nil {
		return known.object(), nil
	}
	content := &unstructured.Unstructured{}
	if err := content.UnmarshalJSON(raw); err != nil {
		return object{}, err
	}
	f, err := formOf(content)
	if !bytes.Equal(f.raw, raw) {
		f.knowAs(raw)
	}
	return f.object(), err
}

// newObject keeps the content, which must not be changed afterwards.
func newObject(content *unstructured.Unstructured) (object, error) {
	f, err := formOf(content)
	return f.object(), err
}

func formOf(content *unstructured.Unstructured) (*form, error) {
	raw, err := json.Marshal(content.Object)
	if known := knownForm(raw); known != nil {
		return known, nil
	}
	f := &form{content: *content, raw: raw}
	f.knowAs(raw)
	return f, err
}

func (f *form) object() object {
	content := &f.content
	o := object{content: content, raw: f.raw}
	o.key = key{GroupKind: content.GroupVersionKind().GroupKind(), namespace: content.GetNamespace(), name: content.GetName()}
	if o.GroupKind == namespaceKind || o.GroupKind == crdKind {
		o.namespace = ""
	}
	return o
}

// edited returns a changed copy.
func (o object) edited(change func(*unstructured.Unstructured)) (object, error) {
	content := o.content.DeepCopy()
	change(content)
	changed, err := newObject(content)
	changed.origin = o.origin
	return changed, err
}

// text returns "" for a field that is missing or is no string.
func (o object) text(path ...string) string {
	value, _, _ := unstructured.NestedString(o.content.Object, path...)
	return value
}

func annotate(content *unstructured.Unstructured, key, value string) {
	content.SetAnnotations(labels.Merge(content.GetAnnotations(), labels.Set{key: value}))
}

func digest(raw []byte) string {
	sum := sha256.Sum256(raw)
	return fmt.Sprintf("%x", sum[:5])
}

// nameForContent adds a digest to a name, within a length, and notes the original.
func nameForContent(content *unstructured.Unstructured, original string, raw []byte, length int) {
	suffix := "-" + digest(append([]byte(original), raw...))
	content.SetName(strings.TrimRight(original[:min(len(original), length-len(suffix))], ".-") + suffix)
	annotate(content, v1alpha1.OriginalAnnotation, original)
}

// original returns the name in the template of an object that is named for its content, or "" for any other.
func (o object) original() string {
	return o.text("metadata", "annotations", v1alpha1.OriginalAnnotation)
}

func (o object) manifest() workv1.Manifest {
	return workv1.Manifest{RawExtension: runtime.RawExtension{Raw: o.raw}}
}

// isFleetRelease reports whether this is a BatchRelease that the hub made, and not one from a user's template.
func (o object) isFleetRelease() bool {
	spec, _ := o.content.Object["spec"].(map[string]any)
	return o.GroupKind == releaseKind && spec["fleet"] != nil
}

// identifier names the object as OCM's rules do. The resource is a guess, which is right for every built-in kind.
func (o object) identifier() workv1.ResourceIdentifier {
	return workv1.ResourceIdentifier{Group: o.Group, Resource: Plural(o.Kind), Namespace: o.namespace, Name: o.name}
}

// Plural guesses a kind's resource. It differs from apimachinery's guess, which makes "gatewaies".
func Plural(kind string) string {
	name := strings.ToLower(kind)
	endsIn := func(suffixes ...string) bool {
		for _, suffix := range suffixes {
			if strings.HasSuffix(name, suffix) {
				return true
			}
		}
		return false
	}
	switch {
	case name == "endpoints":
		return name
	case endsIn("s", "x", "ch", "sh"):
		return name + "es"
	case endsIn("y") && !endsIn("ay", "ey", "oy", "uy"):
		return strings.TrimSuffix(name, "y") + "ies"
	default:
		return name + "s"
	}
}

// ConfigFor merges the entries that match an object as OCM's work agent does: for the update strategy and for the
// condition rules, the first entry that has any wins. It is false if no entry matches.
func ConfigFor(id workv1.ResourceIdentifier, configs []workv1.ManifestConfigOption) (workv1.ManifestConfigOption, bool) {
	merged := workv1.ManifestConfigOption{ResourceIdentifier: id}
	found := false
	for _, config := range configs {
		pattern := config.ResourceIdentifier
		sameResource := pattern.Group == id.Group && pattern.Resource == id.Resource
		if !sameResource || !matches(pattern.Namespace, id.Namespace) || !matches(pattern.Name, id.Name) {
			continue
		}
		found = true
		if merged.UpdateStrategy == nil {
			merged.UpdateStrategy = config.UpdateStrategy
		}
		if len(merged.ConditionRules) == 0 {
			merged.ConditionRules = config.ConditionRules
		}
	}
	return merged, found
}

func strategyOf(config workv1.ManifestConfigOption) workv1.UpdateStrategyType {
	if config.UpdateStrategy == nil {
		return ""
	}
	return config.UpdateStrategy.Type
}

func matches(pattern, name string) bool {
	matched, err := path.Match(pattern, name)
	return pattern == name || matched && err == nil
}
