package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// HookType is when a webhook is called.
// +kubebuilder:validation:Enum=initialize-rollout;pre-batch-rollout;post-batch-rollout;finalize-rollout;post-group
type HookType string

// The hook types.
const (
	// InitializeRolloutHook is called before the workload is taken over.
	InitializeRolloutHook HookType = "initialize-rollout"
	// PreBatchRolloutHook is called before a batch moves a pod.
	PreBatchRolloutHook HookType = "pre-batch-rollout"
	// PostBatchRolloutHook is called once a batch's pods and metrics have passed.
	PostBatchRolloutHook HookType = "post-batch-rollout"
	// FinalizeRolloutHook is called when a release ends, in whichever way.
	FinalizeRolloutHook HookType = "finalize-rollout"
	// PostGroupHook is called by the hub, once a decision group has finished and its metrics have passed.
	PostGroupHook HookType = "post-group"
)

// RolloutWebhook is an HTTP call that must succeed before a release goes on. It is repeated until it does, or until the
// progress deadline, so the receiver must be idempotent.
type RolloutWebhook struct {
	// Type is initialize-rollout, pre-batch-rollout, post-batch-rollout or finalize-rollout, or in a stage, post-group.
	Type HookType `json:"type"`
	// Name identifies the hook in status.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// URL is an http or https address, with no user or password in it. Redirects are not followed.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://[^/?#@\s]+([/?]\S*)?$`
	URL string `json:"url"`
	// Method is POST, the default, GET or PUT.
	// +kubebuilder:validation:Enum=POST;GET;PUT
	// +optional
	Method string `json:"method,omitempty"`
	// ExpectedStatus lists the status codes that pass. The default is any from 200 to 299.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:Minimum=200
	// +kubebuilder:validation:items:Maximum=599
	// +listType=atomic
	// +optional
	ExpectedStatus []int32 `json:"expectedStatus,omitempty"`
	// Metadata is passed on in the request's body.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Metadata map[string]string `json:"metadata,omitempty"`
	// Timeout bounds one call. The default is 10s, and the most 10m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s') && duration(self) <= duration('10m')",message="must be a duration of at most 10m, such as 30s"
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`
	// HeadersFrom names a Secret in the workload's namespace, or for a stage, the FleetRollout's. Each of its keys is
	// sent as a header.
	// +optional
	HeadersFrom *LocalReference `json:"headersFrom,omitempty"`
	// CAFrom names a Secret in the same namespace as headersFrom. The certificates in its key ca.crt are trusted in place
	// of the public ones.
	// +optional
	CAFrom *LocalReference `json:"caFrom,omitempty"`
}

// LocalReference names an object in the same namespace.
type LocalReference struct {
	// Name of the object.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
}

// CanaryMetric is a query whose value must stay in a range. It is sampled from when a batch's pods are ready until the
// next batch starts.
type CanaryMetric struct {
	// Name identifies the metric in status.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// TemplateRef names a MetricTemplate in the workload's namespace, or for a stage, the FleetRollout's.
	TemplateRef LocalReference `json:"templateRef"`
	// TemplateVariables are what the query names as variables.KEY.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	TemplateVariables map[string]string `json:"templateVariables,omitempty"`
	// MetricsRange is where a good sample lies.
	MetricsRange MetricsRange `json:"metricsRange"`
	// Interval is the time before the first sample and between samples, and the query's variable interval. The default is
	// 1m, the least 1s.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 30s or 5m"
	// +optional
	Interval *metav1.Duration `json:"interval,omitempty"`
	// PassAfter is how many good samples pass a batch. A breach starts the count again. The default is 3.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	// +optional
	PassAfter int32 `json:"passAfter,omitempty"`
	// FailAfter is how many breaches in one batch fail the release. The default is 2.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	// +optional
	FailAfter int32 `json:"failAfter,omitempty"`
	// OnInconclusive is what a sample with no data or an error does. Wait, the default, tries again until the progress
	// deadline. Breach counts it as one. It never passes.
	// +optional
	OnInconclusive InconclusivePolicy `json:"onInconclusive,omitempty"`
}

// InconclusivePolicy is what a metric does with a sample that has no value.
// +kubebuilder:validation:Enum=Wait;Breach
type InconclusivePolicy string

// The policies for a sample with no value.
const (
	InconclusiveWait   InconclusivePolicy = "Wait"
	InconclusiveBreach InconclusivePolicy = "Breach"
)

// MetricsRange has one bound or both. They are inclusive.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:XValidation:rule="!has(self.min) || !has(self.max) || double(self.min) <= double(self.max)",message="min must not be above max"
type MetricsRange struct {
	// Min is a whole number, or any number in quotes, such as "0.995".
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^-?[0-9]+([.][0-9]+)?([eE][-+]?[0-9]{1,2})?$`
	// +kubebuilder:validation:XValidation:rule="!(type(self) in [int]) || int(self) >= -2147483648 && int(self) <= 2147483647",message="is too large for a whole number; put it in quotes"
	// +optional
	Min *intstr.IntOrString `json:"min,omitempty"`
	// Max is a whole number, or any number in quotes, such as "0.01".
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^-?[0-9]+([.][0-9]+)?([eE][-+]?[0-9]{1,2})?$`
	// +kubebuilder:validation:XValidation:rule="!(type(self) in [int]) || int(self) >= -2147483648 && int(self) <= 2147483647",message="is too large for a whole number; put it in quotes"
	// +optional
	Max *intstr.IntOrString `json:"max,omitempty"`
}
