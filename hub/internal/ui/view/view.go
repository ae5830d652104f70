// Package view is a rollout as people are shown it, by the CLI and the dashboard. It reads no ManifestWork, since the
// right to do so would show every tenant's Secrets.
package view

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/action"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// ReasonUnseen stands in for the reason of a rollout whose status is of an earlier generation.
const ReasonUnseen = "Unseen"

// Headline is what a FleetRollout says by itself. Its JSON, and that of the types below, is the CLI's output.
type Headline struct {
	v1alpha1.RolloutReference
	Created   metav1.Time `json:"created"`
	Revision  int64       `json:"revision"`
	AttemptID string      `json:"attemptID"`
	// Condition is the one that is True: Ready, Reconciling or Stalled.
	Condition string `json:"condition"`
	Reason    string `json:"reason"`
	Message   string `json:"message"`
	// Next has commands that move the rollout on, or tell more.
	Next    []string               `json:"next,omitempty"`
	Summary v1alpha1.ClusterCounts `json:"summary"`
}

// Rollout is the whole of one.
type Rollout struct {
	Headline
	Stages []Stage `json:"stages"`
	// Clusters are those that need attention, the worst first.
	Clusters []Cluster `json:"clusters,omitempty"`
}

// Stage is one entry of placementRefs.
type Stage struct {
	Name       string                 `json:"name"`
	Wave       string                 `json:"wave,omitempty"`
	WaitsFor   string                 `json:"waitsFor,omitempty"`
	ApprovedBy string                 `json:"approvedBy,omitempty"`
	Summary    v1alpha1.ClusterCounts `json:"summary"`
	Gates      []v1alpha1.GateResult  `json:"gates,omitempty"`
	// Groups is empty while the status and the decisions disagree.
	Groups []Group `json:"groups,omitempty"`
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

// HeadlineOf needs no client.
func HeadlineOf(rollout *v1alpha1.FleetRollout) Headline {
	status, current := rollout.Status, condition.Current(rollout.Status.Conditions)
	h := Headline{
		RolloutReference: rollout.Reference(), Created: rollout.CreationTimestamp, Revision: status.Revision, AttemptID: status.Attempt.ID,
		Condition: current.Type, Reason: current.Reason, Message: forCLI(rollout, current.Message), Summary: status.Summary,
	}
	if status.ObservedGeneration != rollout.Generation || current.Type == "" {
		h.Condition, h.Reason, h.Message = v1alpha1.ConditionReconciling, ReasonUnseen, "fleetwave-hub has not seen this spec yet; if that lasts, check that it runs"
		h.Next = []string{"kubectl get pods -A -l app.kubernetes.io/name=fleetwave-hub"}
		return h
	}
	switch h.Reason {
	case v1alpha1.ReasonInvalidSpec:
		h.Next = []string{"fleetwave plan -f FILE -n " + h.Namespace}
	case v1alpha1.ReasonInvalidPlacement, v1alpha1.ReasonMembershipUncertain, v1alpha1.ReasonNoClusters:
		h.Next = []string{"kubectl describe placements -n " + h.Namespace}
	case v1alpha1.ReasonPaused:
		if rollout.Spec.Paused {
			h.Next = []string{fmt.Sprintf(`kubectl patch fleetrollout %s -n %s --type merge -p '{"spec":{"paused":false}}'`, h.Name, h.Namespace)}
		}
	case v1alpha1.ReasonProgressing, v1alpha1.ReasonRollingBack:
		h.Next = []string{fmt.Sprintf("fleetwave wait %s -n %s", h.Name, h.Namespace)}
	}
	for _, a := range status.SuggestedActions {
		h.Next = append(h.Next, action.CLI(h.RolloutReference, a))
	}
	if len(h.Next) == 0 && h.Reason == v1alpha1.ReasonBlocked {
		h.Next = []string{fmt.Sprintf("kubectl describe fleetrollout %s -n %s", h.Name, h.Namespace)}
	}
	return h
}

// forCLI shortens the commands in one of the hub's messages to their names. An older hub words them for kubectl.
func forCLI(rollout *v1alpha1.FleetRollout, message string) string {
	for _, a := range rollout.Status.SuggestedActions {
		for _, command := range []string{action.CLI(rollout.Reference(), a), action.Kubectl(rollout.Reference(), a)} {
			message = strings.ReplaceAll(message, command, "fleetwave "+a.Name)
		}
	}
	return message
}
