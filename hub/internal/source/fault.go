package source

import "fmt"

// Cause says why a source cannot be used.
type Cause string

// The causes of a Fault.
const (
	// InvalidReference is an address, a version or a login that is not well formed.
	InvalidReference Cause = "InvalidReference"
	// NotFound is a repository, a tag, a version or a path that does not exist.
	NotFound Cause = "NotFound"
	// LoginRefused is a server that wants other credentials.
	LoginRefused Cause = "LoginRefused"
	// AddressRefused is an address that the hub may not call.
	AddressRefused Cause = "AddressRefused"
	// Unavailable is a server that is down, fails, cannot be trusted, or does not finish its answer in time.
	Unavailable Cause = "Unavailable"
	// OverLimit is content that is too large, or whose build takes too much time or memory.
	OverLimit Cause = "OverLimit"
	// InvalidArchive is content that is no chart or artifact, or that unpacks outside its folder.
	InvalidArchive Cause = "InvalidArchive"
	// InvalidValues are values that cannot be read, or that the chart's schema refuses.
	InvalidValues Cause = "InvalidValues"
	// ReachesOut is a Kustomization or a schema that asks for the network, or for a file outside the source.
	ReachesOut Cause = "ReachesOut"
	// BuildFailed is an error in a template, a Kustomization or a manifest.
	BuildFailed Cause = "BuildFailed"
	// Missing is a Secret, a ConfigMap or a key that the rollout's namespace does not have.
	Missing Cause = "Missing"
	// Lost is stored content whose Secrets are gone.
	Lost Cause = "Lost"
	// Internal is a failure of the hub's own, or of its API server.
	Internal Cause = "Internal"
)

// MayPass reports whether a later try can succeed with the same spec. A tag may yet be pushed, and a login may be granted.
func (c Cause) MayPass() bool {
	return c == NotFound || c == LoginRefused || c == Unavailable || c == Missing || c == Lost || c == Internal
}

// Fault is an error that a source's user can act on. Its message has no credential and no secret value, so it can go in a status.
type Fault struct {
	Cause   Cause
	Message string
}

func (f *Fault) Error() string { return f.Message }

// Faultf returns a Fault with that cause.
func Faultf(cause Cause, format string, args ...any) error {
	return &Fault{Cause: cause, Message: fmt.Sprintf(format, args...)}
}
