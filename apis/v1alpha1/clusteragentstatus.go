package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AgentStatusName is the name of the one ClusterAgentStatus in each cluster's namespace.
const AgentStatusName = "fleetwave"

// ClusterAgentStatus says what a cluster's agent supports. The agent keeps it in the cluster's namespace on the hub,
// for as long as it runs. The hub sends a cluster no field that is newer than the first release, unless this lists it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=fleetwave
type ClusterAgentStatus struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Status is what the agent says. It is no subresource, so that it takes one write.
	// +optional
	Status AgentReport `json:"status,omitzero"`
}

// AgentReport is the content of a ClusterAgentStatus.
type AgentReport struct {
	// Features are the fields and enum values, newer than the first release, that both the agent and the cluster's CRDs
	// know. Each is Kind.spec.field or Kind.spec.field=Value.
	// +kubebuilder:validation:MaxItems=1024
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=atomic
	// +optional
	Features []string `json:"features,omitempty"`
}

// ClusterAgentStatusList is a list of ClusterAgentStatuses.
// +kubebuilder:object:root=true
type ClusterAgentStatusList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterAgentStatus `json:"items"`
}
