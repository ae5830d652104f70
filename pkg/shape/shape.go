// Package shape knows the fields of a workload that Kubernetes does not let change. Together they are its shape, and a workload
// gets another only by being re-created.
package shape

import (
	"encoding/json"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// The fields, as messages name them.
const (
	SelectorField            = "spec.selector"
	ServiceNameField         = "spec.serviceName"
	PodManagementPolicyField = "spec.podManagementPolicy"
	ClaimsField              = "spec.volumeClaimTemplates"
	HistoryLimitField        = "spec.revisionHistoryLimit"
)

// Shape has the API server's defaults, so a manifest and the object that is made from it have the same.
type Shape struct {
	Selector metav1.LabelSelector
	// These are for a StatefulSet. OpenKruise's has no Claims here, since it lets them change.
	ServiceName         string
	PodManagementPolicy appsv1.PodManagementPolicyType
	Claims              []corev1.PersistentVolumeClaim
	// HistoryLimit can change in newer versions of Kubernetes, so Changed leaves it to the API server to say.
	HistoryLimit int32

	// podLabels are those of the pod template, which the selector matches.
	podLabels labels.Set
	kind      schema.GroupKind
}

// Of reads the shape from the JSON of a workload of some kind.
func Of(kind schema.GroupKind, manifest []byte) (Shape, error) {
	var workload struct {
		Spec struct {
			Selector             metav1.LabelSelector
			Template             struct{ Metadata struct{ Labels labels.Set } }
			ServiceName          string
			PodManagementPolicy  appsv1.PodManagementPolicyType
			VolumeClaimTemplates []corev1.PersistentVolumeClaim
			RevisionHistoryLimit int32
		}
	}
	spec := &workload.Spec
	spec.RevisionHistoryLimit = 10
	err := json.Unmarshal(manifest, &workload)
	s := Shape{Selector: spec.Selector, podLabels: spec.Template.Metadata.Labels, kind: kind}
	if err != nil || !s.Stateful() {
		return s, err
	}
	s.ServiceName = spec.ServiceName
	s.PodManagementPolicy = appsv1.OrderedReadyPodManagement
	if spec.PodManagementPolicy != "" {
		s.PodManagementPolicy = spec.PodManagementPolicy
	}
	if !s.KnowsClaims() {
		return s, nil
	}
	s.HistoryLimit = spec.RevisionHistoryLimit
	for _, claim := range spec.VolumeClaimTemplates {
		if claim.Spec.VolumeMode == nil {
			claim.Spec.VolumeMode = new(corev1.PersistentVolumeFilesystem)
		}
		s.Claims = append(s.Claims, corev1.PersistentVolumeClaim{ObjectMeta: claim.ObjectMeta, Spec: claim.Spec})
	}
	return s, nil
}

// Stateful is true for a StatefulSet, be it OpenKruise's.
func (s Shape) Stateful() bool { return s.kind.Kind == "StatefulSet" }

// KnowsClaims is true for a kind whose claim templates are part of its shape.
func (s Shape) KnowsClaims() bool { return s.Stateful() && s.kind.Group == appsv1.GroupName }

// Changed names the fields in which another shape differs.
func (s Shape) Changed(next Shape) (fields []string) {
	note := func(field string, same bool) {
		if !same {
			fields = append(fields, field)
		}
	}
	note(SelectorField, equality.Semantic.DeepEqual(s.Selector, next.Selector))
	note(ServiceNameField, s.ServiceName == next.ServiceName)
	note(PodManagementPolicyField, s.PodManagementPolicy == next.PodManagementPolicy)
	note(ClaimsField, equality.Semantic.DeepEqual(s.Claims, next.Claims))
	return fields
}

// ClaimNames returns the names of its claim templates, which are also those of its pods' volumes.
func (s Shape) ClaimNames() sets.Set[string] {
	names := sets.New[string]()
	for _, claim := range s.Claims {
		names.Insert(claim.Name)
	}
	return names
}

// SamePods reports whether one pod template gives the same pods in both shapes. A pod keeps the DNS name and the volumes that it
// was made with.
func (s Shape) SamePods(next Shape) bool {
	return s.ServiceName == next.ServiceName && s.ClaimNames().Equal(next.ClaimNames())
}

// Selects reports whether the selector matches an object's labels.
func (s Shape) Selects(set map[string]string) bool {
	selector, err := metav1.LabelSelectorAsSelector(&s.Selector)
	return err == nil && selector.Matches(labels.Set(set))
}

// SelectsPodsOf reports whether the selector matches the pod template that another shape was read with.
func (s Shape) SelectsPodsOf(other Shape) bool { return s.Selects(other.podLabels) }

// KeepsPodsOf reports whether the pods of another shape can fit this selector, and still match their own.
func (s Shape) KeepsPodsOf(other Shape) bool { return other.Selects(s.Fit(other.podLabels)) }

// TakesFromPodsOf returns the labels that the pods of another shape lose, if they are fitted to this selector.
func (s Shape) TakesFromPodsOf(other Shape) labels.Set {
	lost, fitted := maps.Clone(other.podLabels), s.Fit(other.podLabels)
	maps.DeleteFunc(lost, func(key, value string) bool {
		now, has := fitted[key]
		return has && now == value
	})
	return lost
}

// Fit returns labels that the selector matches. It changes only those that stand in the way, to what the pod template has.
func (s Shape) Fit(set map[string]string) map[string]string {
	fitted := labels.Set{}
	maps.Copy(fitted, set)
	selector, err := metav1.LabelSelectorAsSelector(&s.Selector)
	if err != nil {
		return fitted
	}
	requirements, _ := selector.Requirements()
	for _, unmet := range slices.DeleteFunc(requirements, func(r labels.Requirement) bool { return r.Matches(fitted) }) {
		delete(fitted, unmet.Key())
		if value, has := s.podLabels[unmet.Key()]; has {
			fitted[unmet.Key()] = value
		}
	}
	return fitted
}
