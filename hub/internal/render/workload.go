package render

import (
	"encoding/json"

	kruisev1alpha1 "github.com/openkruise/kruise-api/apps/v1alpha1"
	kruisev1beta1 "github.com/openkruise/kruise-api/apps/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// releasable has an empty object of each kind that a release can name.
var releasable = map[schema.GroupKind]runtime.Object{
	deploymentKind: &appsv1.Deployment{}, statefulSetKind: &appsv1.StatefulSet{}, daemonSetKind: &appsv1.DaemonSet{},
	{Group: kruisev1alpha1.GroupVersion.Group, Kind: "CloneSet"}:   &kruisev1alpha1.CloneSet{},
	{Group: kruisev1beta1.GroupVersion.Group, Kind: "StatefulSet"}: &kruisev1beta1.StatefulSet{},
}

// releasedVersion returns the apiVersion in which a kind is released.
func releasedVersion(kind schema.GroupKind) string {
	switch releasable[kind].(type) {
	case *kruisev1alpha1.CloneSet:
		return kruisev1alpha1.GroupVersion.String()
	case *kruisev1beta1.StatefulSet:
		return kruisev1beta1.GroupVersion.String()
	default:
		return appsv1.SchemeGroupVersion.String()
	}
}

// checkWorkload catches on the hub the mistakes that need no cluster to see. The agent's dry run finds the rest.
func checkWorkload(o object, ref v1alpha1.WorkloadReference) error {
	if version := o.content.GetAPIVersion(); version != ref.APIVersion || releasable[o.GroupKind] == nil {
		return field.NotSupported(field.NewPath("apiVersion"), version, []string{ref.APIVersion})
	}
	var common struct {
		Spec struct {
			Paused   bool
			Selector *metav1.LabelSelector
			Template corev1.PodTemplateSpec
		}
	}
	unknown, err := strictjson.UnmarshalStrict(o.raw, releasable[o.GroupKind].DeepCopyObject())
	if err == nil && len(unknown) > 0 {
		err = unknown[0]
	}
	if err == nil {
		err = json.Unmarshal(o.raw, &common)
	}
	if err != nil {
		return invalidManifest(err.Error())
	}
	selector, err := metav1.LabelSelectorAsSelector(common.Spec.Selector)
	spec := field.NewPath("spec")
	switch {
	case common.Spec.Paused:
		return field.Forbidden(spec.Child("paused"), "a paused Deployment cannot be released; use the FleetRollout's spec.paused")
	case err != nil || selector.Empty() || !selector.Matches(labels.Set(common.Spec.Template.Labels)):
		return field.Invalid(spec.Child("selector"), field.OmitValueType{}, "must select the labels of spec.template")
	case len(common.Spec.Template.Spec.Containers) == 0:
		return field.Required(spec.Child("template", "spec", "containers"), "")
	}
	return nil
}

// Releasable reports whether a release can name a kind.
func Releasable(kind schema.GroupKind) bool { return releasable[kind] != nil }
