// Package view is a rollout as people are shown it, by the CLI and the dashboard. It reads no ManifestWork, since the
// right to do so would show every tenant's Secrets.
package view

import "github.com/fleetwave/fleetwave/apis/v1alpha1"

// Rollout is the whole of one. Its JSON, and that of its parts, is the CLI's output.
type Rollout struct {
	Headline
	Stages []Stage `json:"stages"`
	// Clusters are those that need attention, the worst first.
	Clusters []Cluster `json:"clusters,omitempty"`
	// Halt is set while the attempt is halted.
	Halt *v1alpha1.Halt `json:"halt,omitempty"`
	// Holds are the reasons why clusters do not start. An older hub gives none, and only each stage's WaitsFor.
	Holds []Hold `json:"holds,omitempty"`
	// Requests is nil under a hub that is too old to answer any.
	Requests *Requests `json:"requests,omitempty"`
}

// Hold is one reason why clusters do not start.
type Hold struct {
	v1alpha1.Hold
	// Command gives the action Lift.
	Command string `json:"command,omitempty"`
}

// Stage is one entry of placementRefs.
type Stage struct {
	Name       string                 `json:"name"`
	Wave       string                 `json:"wave,omitempty"`
	WaitsFor   string                 `json:"waitsFor,omitempty"`
	ApprovedBy string                 `json:"approvedBy,omitempty"`
	Summary    v1alpha1.ClusterCounts `json:"summary"`
	Gates      []Gate                 `json:"gates,omitempty"`
	// AwaitsApproval is true if an approval would let it start clusters.
	AwaitsApproval bool `json:"awaitsApproval,omitempty"`
	// Groups is empty while the status and the decisions disagree.
	Groups []Group `json:"groups,omitempty"`
}

// Gate is one of a stage's.
type Gate struct {
	v1alpha1.GateResult
	// PassedAfterGroup is the index of the group that it has let through. It is nil while a group is being judged.
	PassedAfterGroup *int32 `json:"passedAfterGroup,omitempty"`
}

// Group is a decision group.
type Group struct {
	Index    int32                  `json:"index"`
	Name     string                 `json:"name,omitempty"`
	Summary  v1alpha1.ClusterCounts `json:"summary"`
	Clusters []Member               `json:"clusters"`
}

// Member is a cluster in a group.
type Member struct {
	Name  string                `json:"name"`
	State v1alpha1.ClusterState `json:"state"`
}

// Cluster is one in detail.
type Cluster struct {
	v1alpha1.ClusterDetail
	// Releases are those that it has reported for the current attempt.
	Releases []v1alpha1.ReleaseReport `json:"releases,omitempty"`
	// Unreadable says why its report could not be read.
	Unreadable string `json:"unreadable,omitempty"`
}
