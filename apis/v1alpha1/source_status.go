package v1alpha1

// The hub stores what a revision's references gave in Secrets of the rollout's namespace.
const (
	// StoredContentType is their type.
	StoredContentType = "fleetwave.io/revision"
	// StoredContentLabel is on them, beside the rollout's labels. It holds the hash with which the revision's name ends.
	StoredContentLabel = "fleetwave.io/content-of"
)

// Condition reasons of a FleetRollout whose content is given by reference.
const (
	// ReasonResolving is for a source that is being fetched or built.
	ReasonResolving = "Resolving"
	// ReasonSourceRetrying is for a fault that may pass, and ReasonSourceFailed for one that needs a change.
	ReasonSourceRetrying = "SourceRetrying"
	ReasonSourceFailed   = "SourceFailed"
)

// RevisionReferences are those of a revision, as its rollout had them. What they gave is stored in Secrets.
type RevisionReferences struct {
	// SpecHash identifies the spec alone. Revisions that share it differ only in the Secrets and ConfigMaps that they read.
	SpecHash string `json:"specHash"`
	// Source is the rollout's, without secretRef, insecure and generatedValues.
	// +optional
	Source *Source `json:"source,omitempty"`
	// Digest is what the source was resolved to.
	// +optional
	Digest string `json:"digest,omitempty"`
	// ManifestsFrom are the rollout's.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	ManifestsFrom []ManifestReference `json:"manifestsFrom,omitempty"`
	// ReleaseDefaults are the rollout's as they first stood. They release a workload that a chart first gives for a later cluster.
	// +optional
	ReleaseDefaults *ReleaseDefaults `json:"releaseDefaults,omitempty"`
}

// SourceStatus is how the spec's source and manifestsFrom stand.
type SourceStatus struct {
	// State is Resolving, Resolved, Queued or Failed. Only when it is Resolved has the hub acted on all that the spec refers to.
	State SourceState `json:"state"`
	// Cause is the kind of fault, such as NotFound, LoginRefused, Unavailable, InvalidValues or BuildFailed.
	// +optional
	Cause string `json:"cause,omitempty"`
	// Message says what is waited for, or what is wrong.
	// +optional
	Message string `json:"message,omitempty"`
	// SpecHash is that of specRevisionName.
	// +optional
	SpecHash string `json:"specHash,omitempty"`
	// Digest is what the source of specRevisionName was resolved to.
	// +optional
	Digest string `json:"digest,omitempty"`
	// Generated lists up to 20 fields whose values the chart makes up each time, those with new values first.
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	// +optional
	Generated []GeneratedField `json:"generated,omitempty"`
	// Notes say which of the chart's hooks were left out or changed. At most 20.
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	// +optional
	Notes []string `json:"notes,omitempty"`
}

// SourceState is how far the hub has come with what a spec refers to.
type SourceState string

// The states of a source.
const (
	SourceResolving SourceState = "Resolving"
	SourceResolved  SourceState = "Resolved"
	// SourceQueued is for content that is ready, and waits for its attempt.
	SourceQueued SourceState = "Queued"
	SourceFailed SourceState = "Failed"
)

// GeneratedField is a place where a chart makes up a value. It holds no value.
type GeneratedField struct {
	// Object is a kind and a name.
	Object string `json:"object"`
	// Path leads to the field. It is empty if the object's name is made up.
	// +optional
	Path string `json:"path,omitempty"`
	// Value is First if no earlier revision had the field, Kept if it has that one's value, and Changed if it has a new one.
	Value GeneratedValue `json:"value"`
}

// GeneratedValue is how a made-up value compares with that of the revision before.
type GeneratedValue string

// How a made-up value can compare.
const (
	ValueFirst   GeneratedValue = "First"
	ValueKept    GeneratedValue = "Kept"
	ValueChanged GeneratedValue = "Changed"
)
