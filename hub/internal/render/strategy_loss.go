package render

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// loss is what earlier manifests of an object had and its next one lacks.
type loss struct {
	// nulls are the fields that server-side apply removes, whoever owns them, if it is sent null.
	nulls [][]string
	// needsReplacing names the first field that it cannot remove so, or is "".
	needsReplacing string
}

// itemKeys are the fields by which Kubernetes tells apart the items of a list that it merges.
var itemKeys = []string{"name", "mountPath", "devicePath", "containerPort", "protocol", "ip", "topologyKey", "whenUnsatisfiable"}

// lossOf overlooks an earlier object that is the zero value, and the metadata, from which Update removes nothing either.
func lossOf(o object, earlier ...object) (lost loss) {
	for _, old := range earlier {
		// Replacing a Secret that had no data would remove only what a controller has filled in, which may be its only copy.
		if old.content == nil || old.isEmptySecret() {
			continue
		}
		lost.compare(o, nil, bodyOf(old), bodyOf(o))
		for _, name := range []string{"strategy", "updateStrategy"} {
			// The API server has defaulted rollingUpdate, which nobody owns, and refuses it beside these types.
			to := o.text("spec", name, "type")
			excludes := to == string(appsv1.RecreateDeploymentStrategyType) || to == string(appsv1.OnDeleteStatefulSetStrategyType)
			if excludes && to != old.text("spec", name, "type") {
				lost.replace([]string{"spec", name, "rollingUpdate"})
			}
		}
	}
	return lost
}

func (l loss) none() bool { return len(l.nulls) == 0 && l.needsReplacing == "" }

func bodyOf(o object) map[string]any {
	body := maps.Clone(o.content.Object)
	delete(body, "metadata")
	delete(body, "status")
	return body
}

func (l *loss) replace(path []string) {
	if l.needsReplacing == "" {
		l.needsReplacing = strings.Join(path, ".")
	}
}

func (l *loss) compare(o object, path []string, old, next map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(old)) {
		at := append(slices.Clone(path), name)
		oldFields, isMap := old[name].(map[string]any)
		switch now := next[name].(type) {
		case map[string]any:
			l.compare(o, at, oldFields, now)
		case []any:
			// A CRD's versions have names, but are applied as one value.
			if items, _ := old[name].([]any); o.GroupKind != crdKind {
				l.compareItems(at, items, now)
			}
		case nil:
			switch {
			case slices.Equal(at, countPath), name == caBundleField:
				// Others take these over.
			case !isMap && o.takesNull(at):
				// That includes a null from before, which its cluster may not have applied yet.
				l.nulls = append(l.nulls, at)
			case old[name] != nil:
				l.replace(at)
			}
		}
	}
}

func (l *loss) compareItems(path []string, old, next []any) {
	for _, item := range old {
		if lost := lossOfItem(path, item, next); lost != "" {
			l.replace([]string{lost})
		}
	}
}

// lossOfItem names a field, or returns "". In a list that is applied as one value, several items may have one identity.
func lossOfItem(path []string, item any, next []any) string {
	identity := identityOf(item)
	if identity == nil {
		return ""
	}
	lost := strings.Join(path, ".")
	for _, other := range next {
		if !reflect.DeepEqual(identityOf(other), identity) {
			continue
		}
		var within loss
		within.compare(object{}, path, item.(map[string]any), other.(map[string]any))
		if within.needsReplacing == "" {
			return ""
		}
		lost = within.needsReplacing
	}
	return lost
}

// identityOf returns nil for an item of a list that is applied as one value.
func identityOf(item any) map[string]any {
	fields, _ := item.(map[string]any)
	identity := maps.Clone(fields)
	maps.DeleteFunc(identity, func(name string, value any) bool { return value == nil || !slices.Contains(itemKeys, name) })
	if len(identity) == 0 {
		return nil
	}
	return identity
}

// takesNull is false wherever a field may be an entry of a map of strings, which null would set to "". A custom resource
// refuses null.
func (o object) takesNull(path []string) bool {
	switch o.GroupKind {
	case crdKind, apiServiceKind, accountKind:
		return true
	case deploymentKind, statefulSetKind, daemonSetKind:
		return len(path) > 1 && !slices.Contains([]string{"template", "selector", "volumeClaimTemplates"}, path[1])
	default:
		return false
	}
}

func (l loss) markWithNulls(content *unstructured.Unstructured) {
	for _, path := range l.nulls {
		// The object has each field's parent, or that would have been lost instead.
		_ = unstructured.SetNestedField(content.Object, nil, path...)
	}
}

// dropNulls takes out those of the user, as a chart leaves them for an empty section. They would claim what others put there.
func dropNulls(value any) {
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(_ string, field any) bool { return field == nil })
		for _, field := range v {
			dropNulls(field)
		}
	case []any:
		for _, item := range v {
			dropNulls(item)
		}
	}
}

// sameAs reports whether an object is one that was sent, but for the stamp and for what the hub's API server tidies in metadata.
func (o object) sameAs(sent object) bool {
	unstamped := func(of object) map[string]string {
		annotations := of.content.GetAnnotations()
		delete(annotations, contentAnnotation)
		return annotations
	}
	return reflect.DeepEqual(bodyOf(o), bodyOf(sent)) &&
		maps.Equal(o.content.GetLabels(), sent.content.GetLabels()) && maps.Equal(unstamped(o), unstamped(sent))
}
