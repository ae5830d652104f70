package v1alpha1

// FleetRunning is what a rollout's clusters run now, whatever became of its last attempt. For an unreachable cluster, it is the
// last that is known.
type FleetRunning struct {
	// Revisions has the number of each revision that some cluster runs, as in "4,5". See sets for the number 0.
	Revisions string `json:"revisions"`
	// Sets groups the clusters that run the same.
	// +kubebuilder:validation:MaxItems=52
	// +listType=atomic
	// +optional
	Sets []RunningSet `json:"sets,omitempty"`
}

// RunningSet is some clusters that run the same revisions and images.
type RunningSet struct {
	// Revisions are numbers, in rising order. A cluster in mid-release has two. 0 stands for pods of no stored revision, such as
	// those that ran before the rollout took their workload over.
	// +listType=atomic
	Revisions []int64 `json:"revisions"`
	// Images are those of their workloads, sorted. Jobs are left out.
	// +listType=atomic
	// +optional
	Images []string `json:"images,omitempty"`
	// ImagesOmitted is true if the fleet has too many different images to list. These clusters then share only their revisions.
	// +optional
	ImagesOmitted bool `json:"imagesOmitted,omitempty"`
	// ClusterCount is how many clusters there are.
	ClusterCount int32 `json:"clusterCount"`
}

// UnplacedCluster has been sent the rollout, and is in no Placement's decisions: it has left, or OCM has dropped it for being
// unreachable.
type UnplacedCluster struct {
	// Name of the ManagedCluster.
	Name string `json:"name"`
	// Stage is the name of the stage that it was in.
	Stage string `json:"stage"`
	// State is its state in the current attempt.
	State ClusterState `json:"state"`
	// Health is Healthy, Degraded, Drifted, Unreachable or Unknown.
	// +optional
	Health Health `json:"health,omitempty"`
	// RunningSet is its index in status.running.sets, if it has one.
	// +optional
	RunningSet *int32 `json:"runningSet,omitempty"`
}
