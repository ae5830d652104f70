package preview

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Unseen is the manifests that the fleet's last completed revision lacks. Only a cluster knows whether it has their
// objects already.
type Unseen struct {
	Workloads    []UnseenWorkload `json:"workloads,omitempty"`
	OtherObjects int              `json:"otherObjects,omitempty"`
	// OtherNamespaces is true if the person may not list the rollouts of those, which could own some of the objects.
	OtherNamespaces bool `json:"otherNamespaces,omitempty"`
}

// UnseenWorkload is installed where it does not run, and taken over where it does.
type UnseenWorkload struct {
	Workload v1alpha1.WorkloadReference `json:"workload"`
	// Released is true if its pods would be replaced in batches.
	Released bool `json:"released"`
}

// checkUnseen takes the revision that the fleet last completed, or nil.
func (p *Plan) checkUnseen(completed *render.Content) {
	if p.Change != ChangeNew && p.Change != ChangeRevision {
		return
	}
	var sent []*unstructured.Unstructured
	if completed != nil {
		sent = completed.Manifests()
	}
	var unseen Unseen
	for _, m := range p.content.Manifests() {
		kind := m.GroupVersionKind().GroupKind()
		isSame := func(other *unstructured.Unstructured) bool {
			return other.GetName() == m.GetName() && other.GetNamespace() == m.GetNamespace() && other.GroupVersionKind().GroupKind() == kind
		}
		switch {
		// A Job is named for its content, so it overwrites nothing.
		case kind.Kind == v1alpha1.JobKind, slices.ContainsFunc(sent, isSame):
		case render.Releasable(kind):
			ref := v1alpha1.WorkloadReference{APIVersion: m.GetAPIVersion(), Kind: kind.Kind, Namespace: m.GetNamespace(), Name: m.GetName()}
			unseen.Workloads = append(unseen.Workloads, UnseenWorkload{Workload: ref, Released: slices.Contains(p.content.Workloads(), ref)})
		default:
			unseen.OtherObjects++
		}
	}
	if len(unseen.Workloads)+unseen.OtherObjects > 0 {
		p.Unseen = &unseen
	}
}
