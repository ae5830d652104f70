package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Override changes what some clusters are sent, with a chart's values, a patch, or both.
// +kubebuilder:validation:XValidation:rule="has(self.target) == has(self.patch)",message="target and patch go together"
// +kubebuilder:validation:XValidation:rule="has(self.patch) || has(self.helmValues)",message="give helmValues, or target and patch"
type Override struct {
	// ClusterSelector picks ManagedClusters by their labels. The default is all.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
	// Target picks the manifests. It must match at least one.
	// +optional
	Target OverrideTarget `json:"target,omitzero"`
	// Patch is a JSON patch (RFC 6902) of at most 64 operations. It cannot change an object's apiVersion, kind, namespace
	// or name.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Patch []PatchOperation `json:"patch,omitempty"`
	// HelmValues are laid over the values of spec.source.helm. A string may use the cluster's own values, as in a patch. The chart is
	// rendered before any patch is applied.
	// +kubebuilder:validation:Type=object
	// +optional
	HelmValues *apiextensionsv1.JSON `json:"helmValues,omitempty"`
}

// OverrideTarget matches the manifests that have all of its fields.
type OverrideTarget struct {
	// APIVersion of the manifests. The default is any.
	// +kubebuilder:validation:MaxLength=317
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind of the manifests.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
	// Namespace of the manifests, after targetNamespace is applied. The default is any.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name of the manifest. The default is any.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`
}

// PatchOperation is one step of a JSON patch.
type PatchOperation struct {
	// Op is add, remove, replace, move, copy or test.
	// +kubebuilder:validation:Enum=add;remove;replace;move;copy;test
	Op string `json:"op"`
	// Path is a JSON pointer, such as /spec/replicas. In a key, write ~1 for a slash.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/`
	Path string `json:"path"`
	// From is the source of a move or a copy.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/`
	// +optional
	From string `json:"from,omitempty"`
	// Value is for add, replace and test. In any string within it, {{ cluster.name }}, {{ cluster.labels.KEY }} and
	// {{ cluster.claims.NAME }} stand for the cluster's own. The result is always that one string.
	// +optional
	Value *apiextensionsv1.JSON `json:"value,omitempty"`
}
