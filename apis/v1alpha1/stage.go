package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

// Stage is a Placement and the strategy for its clusters.
type Stage struct {
	// Name of a Placement in the FleetRollout's namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// RolloutStrategy divides the clusters into waves. The default is All. Percentages round up. It can be changed during
	// a rollout, and takes effect at once.
	// ---
	// OCM's schema admits durations and numbers that Go cannot decode, and one such object would stop the hub from
	// listing any FleetRollout. OCM's list of groups has no maxItems, so a rule can afford to check it only by index.
	// +kubebuilder:default={type: All}
	// +kubebuilder:validation:XValidation:rule="!has(self.all) || duration(self.all.minSuccessTime) == duration('0s')",message="all.minSuccessTime must be 0, since under All no cluster waits for another; a soak needs Progressive or ProgressivePerGroup"
	// +kubebuilder:validation:XValidation:rule="!has(self.all) || self.type == 'All' || self.all.progressDeadline == 'None' && self.all.maxFailures == 0",message="does not match the settings under all, which would be ignored",fieldPath=".type"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressive) || duration(self.progressive.minSuccessTime) >= duration('0s')",message="progressive.minSuccessTime must be a duration such as 90s or 10m"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressivePerGroup) || duration(self.progressivePerGroup.minSuccessTime) >= duration('0s')",message="progressivePerGroup.minSuccessTime must be a duration such as 90s or 10m"
	// +kubebuilder:validation:XValidation:rule="!has(self.all) || type(self.all.maxFailures) != int || self.all.maxFailures >= 0 && self.all.maxFailures <= 1000000",message="must be from 0 to 1000000",fieldPath=".all.maxFailures"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressive) || type(self.progressive.maxFailures) != int || self.progressive.maxFailures >= 0 && self.progressive.maxFailures <= 1000000",message="must be from 0 to 1000000",fieldPath=".progressive.maxFailures"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressivePerGroup) || type(self.progressivePerGroup.maxFailures) != int || self.progressivePerGroup.maxFailures >= 0 && self.progressivePerGroup.maxFailures <= 1000000",message="must be from 0 to 1000000",fieldPath=".progressivePerGroup.maxFailures"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressive) || !has(self.progressive.maxConcurrency) || type(self.progressive.maxConcurrency) != int || self.progressive.maxConcurrency >= 0 && self.progressive.maxConcurrency <= 1000000",message="must be from 0 to 1000000",fieldPath=".progressive.maxConcurrency"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressive) || !has(self.progressive.mandatoryDecisionGroups) || [self.progressive.mandatoryDecisionGroups].all(l, l.size() <= 16 && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15].all(i, i >= l.size() || !has(l[i].groupIndex) || l[i].groupIndex >= 0 && l[i].groupIndex <= 1000000))",message="takes at most 16 groups, each with a groupIndex from 0 to 1000000",fieldPath=".progressive.mandatoryDecisionGroups"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressivePerGroup) || !has(self.progressivePerGroup.mandatoryDecisionGroups) || [self.progressivePerGroup.mandatoryDecisionGroups].all(l, l.size() <= 16 && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15].all(i, i >= l.size() || !has(l[i].groupIndex) || l[i].groupIndex >= 0 && l[i].groupIndex <= 1000000))",message="takes at most 16 groups, each with a groupIndex from 0 to 1000000",fieldPath=".progressivePerGroup.mandatoryDecisionGroups"
	// +kubebuilder:validation:XValidation:rule="!(has(self.progressive) || has(self.progressivePerGroup)) || (self.type == 'All' ? has(self.all) : self.type == 'Progressive' ? has(self.progressive) : has(self.progressivePerGroup))",message="does not match the settings given, which would be ignored",fieldPath=".type"
	// +optional
	RolloutStrategy clusterv1alpha1.RolloutStrategy `json:"rolloutStrategy,omitzero"`

	// After names stages that must have succeeded before this one starts a cluster.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	// +listType=set
	// +optional
	After []string `json:"after,omitempty"`
	// AllowEmpty lets the stages after this one start though it has no reachable cluster. By default it blocks them.
	// +optional
	AllowEmpty bool `json:"allowEmpty,omitempty"`
	// Approval is None, the default, Once for a RolloutApproval before the stage starts, or PerGroup for one before each
	// decision group.
	// +optional
	Approval ApprovalPolicy `json:"approval,omitempty"`
	// Gates are run by the hub after each decision group, and the next waits for them. One that fails counts as going
	// over budget.
	// +optional
	Gates *FleetGates `json:"gates,omitempty"`
}

// ApprovalPolicy is when a stage waits for a RolloutApproval.
// +kubebuilder:validation:Enum=None;Once;PerGroup
type ApprovalPolicy string

// The approval policies.
const (
	ApproveNone     ApprovalPolicy = "None"
	ApproveOnce     ApprovalPolicy = "Once"
	ApprovePerGroup ApprovalPolicy = "PerGroup"
)

// FleetGates judge the clusters that have been updated. Their templates and Secrets are in the FleetRollout's namespace.
type FleetGates struct {
	// CanaryMetric are sampled side by side. A query's {{ updatedClusters }} matches the clusters that have succeeded in
	// this attempt, and {{ groupClusters }} those of the group. At most 16.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	// +optional
	CanaryMetric []CanaryMetric `json:"canaryMetric,omitempty"`
	// RolloutWebhooks are called in order once the metrics have passed. Their type is post-group. At most 16.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.all(h, h.type == 'post-group')",message="a stage's hooks have the type post-group"
	// +listType=map
	// +listMapKey=name
	// +optional
	RolloutWebhooks []RolloutWebhook `json:"rolloutWebhooks,omitempty"`
	// ProgressDeadline is how long a gate may go without an answer that counts. The default is 10m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 90s or 10m"
	// +optional
	ProgressDeadline *metav1.Duration `json:"progressDeadline,omitempty"`
}
