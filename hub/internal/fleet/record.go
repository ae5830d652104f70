package fleet

import (
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// Record is the hub's memory of one cluster. It is stored on the cluster's ManifestWork, so that it changes in the
// same write as what the cluster is sent. Revisions are named by their FleetRevisions. Later builds must read it.
type Record struct {
	Attempt  v1alpha1.Attempt `json:"attempt"`
	Revision string           `json:"revision"`
	// Dispatch numbers the times that the rollout has sent any cluster an attempt. Success is recorded under it in the
	// rollout's status, which spares each cluster a second write.
	Dispatch int `json:"dispatch"`
	// Install marks a joiner's first install of the last completed revision, which is outside the waves.
	Install bool `json:"install,omitempty"`

	// Stage and Group are where the cluster was at dispatch. It stays there if it drops out of the decisions.
	Stage string        `json:"stage"`
	Group wave.GroupKey `json:"group,omitzero"`

	// Stable and Baseline are as of the last write. Success moves them without one.
	Stable   string `json:"stable,omitempty"`
	Baseline string `json:"baseline,omitempty"`
	// HandingBack lists workloads whose BatchRelease was withdrawn, and may not be gone yet.
	HandingBack []v1alpha1.WorkloadReference `json:"handingBack,omitempty"`

	// Since is when the deadline began to run, and HealthySince when the soak did.
	Since        time.Time `json:"since"`
	HealthySince time.Time `json:"healthySince,omitzero"`
	// Failure is why the cluster failed the attempt. That is final, even if it recovers.
	Failure string `json:"failure,omitempty"`
	// Reverted is true once its releases went back, and its other objects with them.
	Reverted bool `json:"reverted,omitempty"`
	// LeftAt is when it was first seen reachable but in no stage.
	LeftAt time.Time `json:"leftAt,omitzero"`
}
