package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// RolloutPolicy holds the platform team's rules for when clusters may be changed, how many at once, and with whose approval.
// Every policy that selects a rollout and a cluster applies. None delays a rollback.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,shortName=rpol,categories=fleetwave
// +kubebuilder:printcolumn:name="Clusters",type=integer,JSONPath=`.status.clusters`
// +kubebuilder:printcolumn:name="Suspend",type=boolean,JSONPath=`.spec.suspend`
// +kubebuilder:printcolumn:name="In flight",type=integer,JSONPath=`.status.clustersInFlight`
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type RolloutPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what the policy selects, and its rules.
	Spec RolloutPolicySpec `json:"spec"`
	// Status says whether the policy is valid, and who holds or waits for its slots.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status RolloutPolicyStatus `json:"status,omitzero"`
}

// RolloutPolicySpec is a set of rules. A mistake that the schema lets through closes the clusters that the policy selects.
// +kubebuilder:validation:XValidation:rule="!(has(self.require) && has(self.rolloutSelector))",message="cannot stand beside require, since an author can drop a label; use namespaceSelector",fieldPath=".rolloutSelector"
// +kubebuilder:validation:XValidation:rule="!has(self.freedSlots) || has(self.budgets) || has(self.maxRolloutsPerCluster)",message="needs budgets or maxRolloutsPerCluster",fieldPath=".freedSlots"
type RolloutPolicySpec struct {
	// ClusterSelector selects ManagedClusters by their labels. The default is every cluster.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
	// NamespaceSelector selects rollouts by the labels of their namespaces. The default is every namespace.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	// RolloutSelector narrows that down by the rollouts' own labels, which their authors can change.
	// +optional
	RolloutSelector *metav1.LabelSelector `json:"rolloutSelector,omitempty"`

	// Reason tells the people who wait why the policy exists, or why it is suspended.
	// +kubebuilder:validation:MaxLength=200
	// +optional
	Reason string `json:"reason,omitempty"`

	// Suspend is the stop switch. No cluster starts, releases in flight are paused, and deadlines stop. Reverts and rollbacks go on.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// SuspendedBy is your user name, as `kubectl auth whoami` shows it. An admission policy refuses any other. It is shown while
	// suspend is true.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	SuspendedBy string `json:"suspendedBy,omitempty"`

	// Windows are when a cluster may start. One that has started goes on after the window ends. The default is at any time. At most 32.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Windows []Window `json:"windows,omitempty"`
	// TimeZone is that of the windows, and of the times in messages. The default is UTC.
	// +optional
	TimeZone *TimeZone `json:"timeZone,omitempty"`
	// Freezes are when no cluster starts, even inside a window. At most 64.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	Freezes []Freeze `json:"freezes,omitempty"`

	// MaxRolloutsPerCluster is how many rollouts may be in flight on one cluster. The default is any number.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	// +optional
	MaxRolloutsPerCluster *int32 `json:"maxRolloutsPerCluster,omitempty"`
	// Budgets limit the clusters in flight, over all the rollouts that the policy selects. At most 16.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Budgets []Budget `json:"budgets,omitempty"`
	// FreedSlots are not counted while their clusters are paused, silent or stuck. `fleetwave free` adds one. At most 1000.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=atomic
	// +optional
	FreedSlots []Slot `json:"freedSlots,omitempty"`

	// Require has floors for each stage in which the policy selects a cluster. Neither an author nor an expedite can lower them.
	// +optional
	Require *Floors `json:"require,omitempty"`
}

// Window is a span of time that recurs.
type Window struct {
	// Start is a cron line with five fields, such as "0 22 * * MON-THU". A time that the clocks skip opens the window when they
	// jump, and one that they repeat opens it the first time.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:XValidation:rule="self.matches('^ *([-0-9*,/]+ +){2}([-0-9A-Za-z*?,/#]+ +){2}[-0-9A-Za-z*?,/#]+ *$')",message="must be a cron line with five fields, such as 0 22 * * MON-THU; a zone goes in timeZone"
	// +kubebuilder:validation:XValidation:rule="!self.matches('^ *[^ ]*([6-9][0-9]|[1-9][0-9]{2})')",message="its first field is the minute, from 0 to 59"
	// +kubebuilder:validation:XValidation:rule="!self.matches('^ *[^ ]+ +[^ ]*(2[4-9]|[3-9][0-9]|[1-9][0-9]{2})')",message="its second field is the hour, from 0 to 23"
	// +kubebuilder:validation:XValidation:rule="!self.matches('^ *([^ ]+ +){4}[^ ]+ *$') || self.matches('(?i)^ *([^ ]+ +){2}(([*?L]|0?[1-9]|[12][0-9]|3[01])[-,/ ])+ *[^ ]+ +[^ ]+ *$')",message="its third field is the day of the month, from 1 to 31, or L for the last"
	// +kubebuilder:validation:XValidation:rule="!self.matches('^ *([^ ]+ +){4}[^ ]+ *$') || self.matches('(?i)^ *([^ ]+ +){3}(([*?]|0?[1-9]|1[0-2]|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)[-,/ ])+ *[^ ]+ *$')",message="its fourth field is the month, from 1 to 12 or JAN to DEC"
	// +kubebuilder:validation:XValidation:rule="!self.matches('^ *([^ ]+ +){4}[^ ]+ *$') || self.matches('(?i) (([*?]|0?[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)(#[1-5L])?([-,/]| *$))+$')",message="its fifth field is the day of the week, from 0 to 7 or SUN to SAT; FRI#2 is a month's second Friday, and FRI#L its last"
	// +kubebuilder:validation:XValidation:rule="!self.matches('/0*([^0-9]|$)')",message="a step must be 1 or more, as in */15"
	Start string `json:"start"`
	// Duration is the time that passes until the window ends, whatever the clocks do meanwhile. From 1s to 744h.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('744h')",message="must be a duration from 1s to 744h, such as 90m or 6h"
	Duration metav1.Duration `json:"duration"`
}

// TimeZone says where each cluster's zone comes from. A cluster whose zone is unknown is closed by a policy with windows.
// +kubebuilder:validation:XValidation:rule="!(has(self.fromClaim) && has(self.fromAnnotation))",message="give fromClaim or fromAnnotation, not both"
type TimeZone struct {
	// Name is an IANA zone, such as Europe/Berlin, for clusters that have none of their own. The default is UTC. Beside fromClaim
	// or fromAnnotation there is no default, so the zone of such a cluster is unknown.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Z][-+_A-Za-z0-9]*(/[A-Z][-+_A-Za-z0-9]*){0,2}$') && self != 'Local'",message="must be an IANA zone, such as Europe/Berlin or UTC"
	// +optional
	Name string `json:"name,omitempty"`
	// FromClaim names the ClusterClaim that has a cluster's own zone.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	FromClaim string `json:"fromClaim,omitempty"`
	// FromAnnotation names the annotation of the ManagedCluster that has its own zone.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	// +optional
	FromAnnotation string `json:"fromAnnotation,omitempty"`
}

// Freeze is one span of time.
// ---
// The format date-time admits times that Go cannot decode, and one such object would stop the hub from listing any policy.
// +kubebuilder:validation:XValidation:rule="self.from < self.until",message="must be later than from",fieldPath=".until"
type Freeze struct {
	// Name is shown to those who wait.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// From is when it begins, such as 2030-12-20T00:00:00Z.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=date-time
	// +kubebuilder:validation:Pattern=`^[12][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[-+][01][0-9]:[0-5][0-9])$`
	From metav1.Time `json:"from"`
	// Until is when it ends.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=date-time
	// +kubebuilder:validation:Pattern=`^[12][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[-+][01][0-9]:[0-5][0-9])$`
	Until metav1.Time `json:"until"`
	// Reason is shown in place of the policy's.
	// +kubebuilder:validation:MaxLength=200
	// +optional
	Reason string `json:"reason,omitempty"`
}

// Budget limits how many clusters are in flight. A cluster counts once, however many rollouts are in flight on it.
// ---
// Kubernetes 1.30 ignores the maxLength of an int-or-string when it prices a rule, so a rule cannot hold the pattern.
type Budget struct {
	// MaxClusters is a number, or a percentage of the clusters that the budget is for. Percentages round up.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:Pattern=`^([1-9][0-9]?|100)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 1 && self <= 1000000 : self != '0%'",message="must be a number from 1 to 1000000, or a percentage from 1% to 100%; to stop everything, set suspend"
	MaxClusters intstr.IntOrString `json:"maxClusters"`
	// PerLabel gives each value of this cluster label a budget of its own. Clusters without the label share one.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	// +optional
	PerLabel string `json:"perLabel,omitempty"`
}

// Slot is one cluster's flight in one attempt.
type Slot struct {
	// Cluster is the name of a ManagedCluster.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Cluster string `json:"cluster"`
	// Rollout is the FleetRollout that is in flight there.
	Rollout RolloutReference `json:"rollout"`
	// AttemptID is that of the attempt which the cluster was sent.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	AttemptID string `json:"attemptID"`
}

// Floors are the least that a stage must have.
// +kubebuilder:validation:XValidation:rule="!has(self.approverNotAuthor) || !self.approverNotAuthor || has(self.approval) && self.approval != 'None'",message="needs approval Once or PerGroup",fieldPath=".approverNotAuthor"
type Floors struct {
	// Approval is None, the default, Once or PerGroup. A stage that asks for more keeps its own.
	// +optional
	Approval ApprovalPolicy `json:"approval,omitempty"`
	// MinSuccessTime is the least soak, under any strategy.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration such as 90s or 10m"
	// +optional
	MinSuccessTime *metav1.Duration `json:"minSuccessTime,omitempty"`
	// ApproverNotAuthor does not count the approvals of the change's author. A rollout names its author in the annotation
	// fleetwave.io/author, and waits while it has none.
	// +optional
	ApproverNotAuthor bool `json:"approverNotAuthor,omitempty"`
}

// RolloutPolicyList is a list of RolloutPolicies.
// +kubebuilder:object:root=true
type RolloutPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RolloutPolicy `json:"items"`
}
