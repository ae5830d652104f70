package v1alpha1

// Overlap is some objects that this rollout and another both have for the same clusters.
type Overlap struct {
	// Rollout is the other FleetRollout.
	Rollout RolloutReference `json:"rollout"`
	// State is Waiting, Differs, Contested, HandingOver or Shared. Later releases may add states.
	State OverlapState `json:"state"`
	// ObjectCount is how many objects there are.
	ObjectCount int32 `json:"objectCount"`
	// Objects lists the first 5 by kind and name.
	// +kubebuilder:validation:MaxItems=5
	// +listType=atomic
	Objects []string `json:"objects"`
	// ClusterCount is how many clusters have any of them.
	ClusterCount int32 `json:"clusterCount"`
	// Clusters lists the first 3 by name.
	// +kubebuilder:validation:MaxItems=3
	// +listType=atomic
	Clusters []string `json:"clusters"`
}

// OverlapState is how two rollouts stand to an object.
type OverlapState string

// The states of an overlap.
const (
	// OverlapWaiting is for an object that the other owns, and this one would change. The cluster is sent nothing.
	OverlapWaiting OverlapState = "Waiting"
	// OverlapDiffers is for a shared object that its owner has changed since. The cluster has the owner's content.
	OverlapDiffers OverlapState = "Differs"
	// OverlapContested is for an object that both write, since a hub controller that knew no owners has sent it twice.
	OverlapContested OverlapState = "Contested"
	// OverlapHandingOver is for an object that this one has let go, and keeps until the other has taken it over.
	OverlapHandingOver OverlapState = "HandingOver"
	// OverlapShared is for an object that the other owns, with the content that this one wants.
	OverlapShared OverlapState = "Shared"
)
