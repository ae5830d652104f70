package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TagHeader is the request header whose value names a tag.
const TagHeader = "Fleetwave-Tag"

// Traffic makes a Gateway API HTTPRoute follow a release. While pods of several revisions run, each backend that names
// the Service is split over one Service for each revision. All else in the route stays as it is.
// +kubebuilder:validation:XValidation:rule="!has(self.httpRoute) || !has(self.additionalHTTPRoutes) || !(self.httpRoute in self.additionalHTTPRoutes)",message="must not repeat httpRoute",fieldPath=".additionalHTTPRoutes"
type Traffic struct {
	// HTTPRoute is the name of a route in the workload's namespace.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	HTTPRoute string `json:"httpRoute"`
	// AdditionalHTTPRoutes are other routes there that send to the Service. Each gets the same shares and tags. At most 15.
	// +kubebuilder:validation:MaxItems=15
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +listType=set
	// +optional
	AdditionalHTTPRoutes []string `json:"additionalHTTPRoutes,omitempty"`
	// Service is the name of the Service that selects the workload's pods.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	Service string `json:"service"`

	// RolloutDuration is how long the new revision's share takes from 0 to 100%, not counting waits at a batch's cap. It
	// counts whole seconds. The default is 0, which goes to each cap at once.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration such as 90s or 10m"
	// +optional
	RolloutDuration *metav1.Duration `json:"rolloutDuration,omitempty"`
	// DrainDelay is how long after the gateway has accepted a change its old weights are taken to be in use. No Ready pod
	// is removed meanwhile. The default is 5s.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration such as 5s or 1m"
	// +optional
	DrainDelay *metav1.Duration `json:"drainDelay,omitempty"`

	// Tags reach one revision whatever the weights, for as long as the release runs. At most 4.
	// +kubebuilder:validation:MaxItems=4
	// +listType=map
	// +listMapKey=name
	// +optional
	Tags []TrafficTag `json:"tags,omitempty"`
	// TaggedRules are the rules with a name that the tags' header applies to, besides those without one. Each tag adds a
	// copy, which a policy that is attached to the rule by its name, such as a login, does not guard. At most 16.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	// +listType=set
	// +optional
	TaggedRules []string `json:"taggedRules,omitempty"`
}

// HTTPRoutes returns the names of all the routes, or none for nil.
func (t *Traffic) HTTPRoutes() []string {
	if t == nil {
		return nil
	}
	return append([]string{t.HTTPRoute}, t.AdditionalHTTPRoutes...)
}

// TrafficTag is a name for the latest or the stable revision.
type TrafficTag struct {
	// Name is the value of the header Fleetwave-Tag, and the end of the name of the tag's Service: SERVICE-NAME.
	// +kubebuilder:validation:MaxLength=30
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// Revision is Latest, the default, or Stable. While that has no Ready pod, the tag follows the largest share.
	// +kubebuilder:validation:Enum=Latest;Stable
	// +kubebuilder:default=Latest
	// +optional
	Revision RevisionRole `json:"revision,omitempty"`
	// Visibility is External, the default, for the header and the Service, or ClusterLocal for the Service alone.
	// +kubebuilder:default=External
	// +optional
	Visibility TagVisibility `json:"visibility,omitempty"`
}

// RevisionRole is what a revision is to a release.
type RevisionRole string

// The roles of a revision.
const (
	RevisionLatest     RevisionRole = "Latest"
	RevisionStable     RevisionRole = "Stable"
	RevisionSuperseded RevisionRole = "Superseded"
)

// TagVisibility is from where a tag can be reached.
// +kubebuilder:validation:Enum=External;ClusterLocal
type TagVisibility string

// The visibilities.
const (
	TagExternal     TagVisibility = "External"
	TagClusterLocal TagVisibility = "ClusterLocal"
)

// TrafficStatus is the split of a route. It exists from before the route is first changed until all is undone.
type TrafficStatus struct {
	// HTTPRoute and Service are the ones that are split, which the spec may no longer name.
	HTTPRoute string `json:"httpRoute"`
	// AdditionalHTTPRoutes are split too. One that the spec no longer names stays here until it is put back.
	// +listType=atomic
	// +optional
	AdditionalHTTPRoutes []string `json:"additionalHTTPRoutes,omitempty"`
	// Service is the one whose backends are split.
	Service string `json:"service"`
	// Groups has the untagged traffic first, and then each tag. It is empty while the route is as its author wrote it.
	// +listType=atomic
	// +optional
	Groups []TrafficGroup `json:"groups,omitempty"`
	// AcceptedTime is when the gateway was first seen to have taken up these shares.
	// +optional
	AcceptedTime *metav1.MicroTime `json:"acceptedTime,omitempty"`
}

// TrafficGroup is the traffic for one workload, or for one of its tags.
type TrafficGroup struct {
	// Name of the workload's Service.
	Name string `json:"name"`
	// Tag is empty for untagged traffic.
	// +optional
	Tag string `json:"tag,omitempty"`
	// Percent is what the revisions' shares add up to.
	Percent int32 `json:"percent"`
	// Revisions have the shares, oldest first.
	// +listType=atomic
	// +optional
	Revisions []RevisionShare `json:"revisions,omitempty"`

	// StartTime is when the newest revision got its first share.
	// +optional
	StartTime *metav1.MicroTime `json:"startTime,omitempty"`
	// StepPercent is how much each step moves to the newest revision.
	// +optional
	StepPercent int32 `json:"stepPercent,omitempty"`
	// StepInterval is the time between steps.
	// +optional
	StepInterval metav1.Duration `json:"stepInterval,omitzero"`
	// NextStepTime is unset while the share waits at a cap.
	// +optional
	NextStepTime *metav1.MicroTime `json:"nextStepTime,omitempty"`
}

// RevisionShare is one revision's part of a group.
type RevisionShare struct {
	// Name is the hash by which the workload's controller labels the revision's pods.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Role is Latest, Stable or Superseded.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Role RevisionRole `json:"role,omitempty"`
	// Percent is of the traffic that the route sends to the workload's Service, or to the tag.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Percent int32 `json:"percent"`
}

// TrafficShare is a share as it is reported to the hub.
type TrafficShare struct {
	// Tag is empty for untagged traffic.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Tag string `json:"tag,omitempty"`

	RevisionShare `json:",inline"`
}
