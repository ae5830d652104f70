package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Condition reasons of a RolloutPolicy, besides InvalidSpec and Suspended.
const (
	// ReasonInForce is for a policy with no fault.
	ReasonInForce = "InForce"
	// ReasonUnknownZone is for one that closes some clusters, since it does not know their zones.
	ReasonUnknownZone = "UnknownZone"
	// ReasonNoWindow is for one that leaves some clusters no window, alone or with other policies.
	ReasonNoWindow = "NoWindow"
)

// RolloutPolicyStatus is how a policy bears on the fleet. It says nothing that changes with the time of day: `fleetwave schedule` does.
type RolloutPolicyStatus struct {
	// ObservedGeneration is the generation that this status describes, or -1 before the hub has seen the policy.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions has Ready, which is False if the policy closes clusters because of a fault.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Clusters is how many the policy selects.
	// +optional
	Clusters int32 `json:"clusters"`
	// UnknownZone has the clusters that are closed because their zones are unknown.
	// +optional
	UnknownZone *ClusterSample `json:"unknownZone,omitempty"`
	// NoWindow has the clusters whose windows never open, or never together with those of other policies.
	// +optional
	NoWindow *ClusterSample `json:"noWindow,omitempty"`
	// Suspension is set while spec.suspend is true.
	// +optional
	Suspension *PolicySuspension `json:"suspension,omitempty"`

	// ClustersInFlight is how many clusters hold a slot. It and the fields below are set for a policy with budgets or
	// maxRolloutsPerCluster.
	// +optional
	ClustersInFlight *int32 `json:"clustersInFlight,omitempty"`
	// Budgets lists up to 100, with an entry for each value of a label that has a cluster in flight. The full ones come first.
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	// +optional
	Budgets []BudgetStatus `json:"budgets,omitempty"`
	// Holders lists up to 200 slots that are taken. Those that are not Moving come first.
	// +kubebuilder:validation:MaxItems=200
	// +listType=atomic
	// +optional
	Holders []SlotHolder `json:"holders,omitempty"`
	// Waiters lists up to 100 rollouts that wait for a slot, in the order of their turns.
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	// +optional
	Waiters []SlotWaiter `json:"waiters,omitempty"`
}

// ClusterSample counts some clusters, and names a few.
type ClusterSample struct {
	// Total is how many there are.
	Total int32 `json:"total"`
	// Clusters lists the first 20 by name.
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	Clusters []string `json:"clusters"`
}

// PolicySuspension is how far a policy's stop switch has taken effect.
type PolicySuspension struct {
	// Since is when it was thrown. Only glass that is broken in a later second passes it.
	Since metav1.Time `json:"since"`
	// PendingRollouts is how many rollouts have yet to be told of it, and so are missing from the counts.
	PendingRollouts int32 `json:"pendingRollouts"`

	SuspendedReleases `json:",inline"`
}

// SuspendedReleases counts what a stop switch has caught in flight: one for each rollout in each cluster.
type SuspendedReleases struct {
	// Paused is how many have been told to pause.
	Paused int32 `json:"paused"`
	// Unconfirmed is how many of those have not confirmed it, and may still be moving pods.
	Unconfirmed int32 `json:"unconfirmed"`
}

// BudgetStatus is the use of one budget, or of one value's.
type BudgetStatus struct {
	// Index is the budget's in spec.budgets.
	Index int32 `json:"index"`
	// Value is that of the budget's perLabel. It is empty for clusters without the label.
	// +optional
	Value string `json:"value,omitempty"`
	// Limit is maxClusters as a number.
	Limit int32 `json:"limit"`
	// InFlight is how many clusters count against it.
	InFlight int32 `json:"inFlight"`
}

// SlotHolder is a slot that is taken.
type SlotHolder struct {
	Slot `json:",inline"`
	// State is Moving, Paused, Silent or Stuck. The policy's owner can free a slot that is not Moving.
	State SlotState `json:"state"`
	// Freed is true while spec.freedSlots keeps it from being counted.
	// +optional
	Freed bool `json:"freed,omitempty"`
}

// SlotState is what a cluster that holds a slot is doing.
type SlotState string

// The states of a slot.
const (
	SlotMoving SlotState = "Moving"
	SlotPaused SlotState = "Paused"
	// SlotSilent is for a cluster that is unreachable, has lost its agent, or has not looked at its work for five minutes.
	SlotSilent SlotState = "Silent"
	// SlotStuck is for one that may never end by itself: it has refused an object, it is skipped, its stage is invalid, or it is not
	// healthy after its deadline or after an hour.
	SlotStuck SlotState = "Stuck"
)

// SlotWaiter is a rollout that would start a cluster, if it had a slot.
type SlotWaiter struct {
	// Rollout names it.
	Rollout RolloutReference `json:"rollout"`
	// Since is when it began to wait, or last got a slot.
	Since metav1.MicroTime `json:"since"`
}
