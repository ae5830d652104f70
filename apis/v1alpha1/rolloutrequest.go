package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// RolloutRequest asks for one operator action on one attempt. The hub takes a rollout's requests in the order in which
// they were made, an abort first, and answers each once. It keeps the last 20 that it has answered, and any for a minute.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=rreq,categories=fleetwave
// +kubebuilder:printcolumn:name="Rollout",type=string,JSONPath=`.spec.rollout`
// +kubebuilder:printcolumn:name="Action",type=string,JSONPath=`.spec.action`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.spec.requestedBy`
// +kubebuilder:printcolumn:name="Result",type=string,JSONPath=`.status.result`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
type RolloutRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what is asked for, and by whom. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a request cannot be changed"
	Spec RolloutRequestSpec `json:"spec"`
	// Status is the hub's answer. It is absent while the request waits.
	// +optional
	Status Answer `json:"status,omitzero"`
}

// RolloutRequestSpec is an action and its argument.
// +kubebuilder:validation:XValidation:rule="has(self.clusters) == (self.action == 'skip')",message="skip needs it, and no other action takes it",fieldPath=".clusters"
// +kubebuilder:validation:XValidation:rule="has(self.revision) == (self.action == 'undo')",message="undo needs it, and no other action takes it",fieldPath=".revision"
// +kubebuilder:validation:XValidation:rule="has(self.count) == (self.action == 'confirm-removal')",message="confirm-removal needs it, and no other action takes it",fieldPath=".count"
// +kubebuilder:validation:XValidation:rule="!has(self.seenAnswers) || self.action in ['retry', 'undo']",message="only retry and undo take it",fieldPath=".seenAnswers"
// +kubebuilder:validation:XValidation:rule="!has(self.hold) || self.action == 'pause'",message="only pause takes it",fieldPath=".hold"
type RolloutRequestSpec struct {
	// Rollout is the name of a FleetRollout in the same namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Rollout string `json:"rollout"`
	// AttemptID is the rollout's status.attempt.id. The request is refused once that attempt is over.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	AttemptID string `json:"attemptID"`
	// Action is pause, resume, abort, retry, skip, undo or confirm-removal.
	// +kubebuilder:validation:Enum=pause;resume;abort;retry;skip;undo;confirm-removal
	Action Action `json:"action"`
	// Clusters are those to skip.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	// +listType=atomic
	// +optional
	Clusters []string `json:"clusters,omitempty"`
	// Revision is the number of the stored revision that an undo releases.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Revision int64 `json:"revision,omitempty"`
	// Count is how many clusters a confirm-removal expects to go. It is refused if another number waits.
	// +kubebuilder:validation:Minimum=1
	// +optional
	Count int32 `json:"count,omitempty"`
	// Hold makes a pause also keep later revisions from starting, until a resume.
	// +optional
	Hold bool `json:"hold,omitempty"`
	// SeenAnswers is the rollout's status.requests.answered as you last saw it. A retry or an undo starts a new attempt,
	// which ends a pause, a skip or an abort. With this set, it is refused if one of those has taken effect since.
	// +kubebuilder:validation:Minimum=0
	// +optional
	SeenAnswers *int64 `json:"seenAnswers,omitempty"`
	// RequestedBy is your user name, as `kubectl auth whoami` shows it. An admission policy refuses any other.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	RequestedBy string `json:"requestedBy"`
}

// Action is what an operator can ask of an attempt. Each is a command of the CLI.
type Action string

// The actions. Each but ActionApprove is given by a RolloutRequest, or by the annotation fleetwave.io/ACTION.
const (
	ActionPause          Action = "pause"
	ActionResume         Action = "resume"
	ActionAbort          Action = "abort"
	ActionRetry          Action = "retry"
	ActionSkip           Action = "skip"
	ActionUndo           Action = "undo"
	ActionConfirmRemoval Action = "confirm-removal"
	// ActionApprove is given by a RolloutApproval.
	ActionApprove Action = "approve"
)

// Answer says whether a request took effect.
type Answer struct {
	// Result is Applied or Refused.
	// +optional
	Result RequestResult `json:"result,omitempty"`
	// Reason says why it was refused: AttemptOver, AlreadyComplete, Overtaken, HubRestored, InvalidSpec, NoSuchRollout,
	// or NotPossible for an argument or a state that the action does not fit.
	// +optional
	Reason RefusalReason `json:"reason,omitempty"`
	// Message says what happened, or why nothing did.
	// +optional
	Message string `json:"message,omitempty"`
}

// RequestResult is whether a request took effect.
type RequestResult string

// The results of a request.
const (
	RequestApplied RequestResult = "Applied"
	RequestRefused RequestResult = "Refused"
)

// RefusalReason is why a request took no effect.
type RefusalReason string

// The reasons for a refusal.
const (
	// RefusedAttemptOver means that the request names another attempt than the current one.
	RefusedAttemptOver RefusalReason = "AttemptOver"
	// RefusedAlreadyComplete means that the fleet completed before an abort.
	RefusedAlreadyComplete RefusalReason = "AlreadyComplete"
	// RefusedOvertaken means that it would undo an action which its author had not seen.
	RefusedOvertaken     RefusalReason = "Overtaken"
	RefusedHubRestored   RefusalReason = "HubRestored"
	RefusedInvalidSpec   RefusalReason = "InvalidSpec"
	RefusedNoSuchRollout RefusalReason = "NoSuchRollout"
	RefusedNotPossible   RefusalReason = "NotPossible"
)

// RequestLog is what a rollout has answered. An answer is stored here in the same write as its effect, and is then
// copied to its request, so a request takes effect once even if the hub dies in between.
type RequestLog struct {
	// Answered counts the requests that the rollout has ever answered.
	Answered int64 `json:"answered"`
	// Recent has the last 20 answers, the oldest first.
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	// +optional
	Recent []AnsweredRequest `json:"recent,omitempty"`
}

// AnsweredRequest is one entry of a RequestLog.
type AnsweredRequest struct {
	// Name of the RolloutRequest.
	Name string `json:"name"`
	// UID of the RolloutRequest.
	UID types.UID `json:"uid"`
	// Action is what it asked for.
	Action Action `json:"action"`
	// RequestedBy is who asked.
	RequestedBy string `json:"requestedBy"`
	// Time is when it was answered.
	Time metav1.Time `json:"time"`

	Answer `json:",inline"`
}

// RolloutRequestList is a list of RolloutRequests.
// +kubebuilder:object:root=true
type RolloutRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RolloutRequest `json:"items"`
}
