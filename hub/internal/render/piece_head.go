package render

import (
	"crypto/sha256"
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// podKinds have pods, besides those that can be released.
var podKinds = sets.New(
	jobKind, releaseKind, schema.GroupKind{Group: "batch", Kind: "CronJob"}, schema.GroupKind{Group: "apps", Kind: "ReplicaSet"},
	schema.GroupKind{Kind: "Pod"}, schema.GroupKind{Kind: "ReplicationController"},
	schema.GroupKind{Group: "apps.kruise.io", Kind: "DaemonSet"}, schema.GroupKind{Group: "argoproj.io", Kind: "Rollout"},
)

// head is what a piece takes from its manifest. Parsing all of a large CRD would take far more time and memory.
type head struct {
	key      key
	version  string
	digest   [sha256.Size]byte
	tier     Tier
	template *Template
	release  *ReleaseState
}

func readHead(raw []byte) (head, error) {
	var o struct {
		metav1.TypeMeta
		Metadata struct{ Namespace, Name string }
	}
	if err := json.Unmarshal(raw, &o); err != nil {
		return head{}, err
	}
	if o.Kind == "" {
		return head{}, errors.New("it has no kind")
	}
	h := head{version: o.APIVersion, digest: sha256.Sum256(raw), tier: Others}
	h.key = key{GroupKind: o.GroupVersionKind().GroupKind(), namespace: o.Metadata.Namespace, name: o.Metadata.Name}
	switch kind := h.key.GroupKind; {
	case kind == namespaceKind, kind == crdKind:
		h.tier = Foundations
		h.key.namespace = ""
	case kind == releaseKind:
		h.tier = Pods
		h.template, h.release = readRelease(raw)
	case releasable[kind] != nil, podKinds.Has(kind):
		h.tier = Pods
		h.template = readTemplate(raw)
	}
	return h, nil
}

// readTemplate returns nil for a manifest with none that a cluster would take.
func readTemplate(raw []byte) *Template {
	var workload struct {
		Spec struct{ Template *corev1.PodTemplateSpec }
	}
	if json.Unmarshal(raw, &workload) != nil || workload.Spec.Template == nil {
		return nil
	}
	// What was read from JSON can be written as JSON.
	pods, _ := json.Marshal(workload.Spec.Template)
	return &Template{Labels: workload.Spec.Template.Labels, Sum: digest(pods)}
}

func readRelease(raw []byte) (*Template, *ReleaseState) {
	var release v1alpha1.BatchRelease
	if json.Unmarshal(raw, &release) != nil || release.Spec.Fleet == nil {
		return nil, nil
	}
	return readTemplate(release.Spec.Workload.Raw), &ReleaseState{
		Attempt: release.Spec.Fleet.Attempt, Paused: release.Spec.RolloutPlan.Paused,
		Rollback: release.Annotations[v1alpha1.RollbackAnnotation] != "",
	}
}
