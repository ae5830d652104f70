package workload

import "k8s.io/apimachinery/pkg/runtime"

// Reshaping is what it takes to give a workload the immutable fields of a manifest. It is empty if the workload has them.
type Reshaping struct {
	// Fields are those that differ.
	Fields []string
	// Successor is the object to create in the workload's place.
	Successor runtime.RawExtension
	// Last is true if the manifest's pods can be made without it, so that it waits for the hand-back.
	Last bool
}

// Needed reports whether the workload has to be re-created.
func (r Reshaping) Needed() bool { return len(r.Fields) > 0 }

// RecreationStage is how far a re-creation has come, once there is no way back from it.
type RecreationStage string

// The stages.
const (
	// NotRecreating also covers a re-creation that has yet to delete anything.
	NotRecreating RecreationStage = ""
	// Vacating is while another object than the successor has the workload's name, and may own some of its pods.
	Vacating RecreationStage = "Vacating"
	// Vacated is when the successor can be created.
	Vacated RecreationStage = "Vacated"
	// Adopting is until the successor's controller has taken the pods over.
	Adopting RecreationStage = "Adopting"
	// Recreated is the end.
	Recreated RecreationStage = "Recreated"
	// Moot is the end too: the namespace is being deleted.
	Moot RecreationStage = "Moot"
)

// Recreation is what a release needs to know to re-create its workload.
type Recreation struct {
	ToDesired, ToStable Reshaping
	// Stage makes the workload count as Missing, unless it is NotRecreating. Of the other facts, only UID is then set.
	Stage RecreationStage
	// Successor is the one in the status, brought up to date with the object that has the name. It is set along with Stage.
	Successor runtime.RawExtension
	// Pinned is true if the workload has the finalizer of a re-creation.
	Pinned bool
	// Shape identifies the workload's immutable fields. It is set where status.deletedShape has, or is about to get, a use.
	Shape string
	// Returns is true if the desired manifest has the stable one's immutable fields.
	Returns bool
	// Indistinct is true if the updated pods differ from the stable ones only by shape, so that no label tells them apart.
	Indistinct bool
	// Obstacle says why a re-creation for the desired manifest would do harm.
	Obstacle string
}
