package owner

import "github.com/fleetwave/fleetwave/hub/internal/render"

// Marks are what a rollout's work in a cluster tells the others there. They are part of its record, so they change in the
// same write as what the cluster is sent. Later builds must read them.
type Marks struct {
	// Checked is true once the work has been sent an attempt that was checked against the others.
	Checked bool `json:"checked,omitempty"`
	// Follows lists the objects that it has, and leaves to another to write.
	Follows render.IDs `json:"follows,omitempty"`
	// LetGo lists those that it keeps only until another has taken them over.
	LetGo render.IDs `json:"letGo,omitempty"`
	// Yielded is true if that is all that it is there for. It has no BatchRelease then, and no attempt.
	Yielded bool `json:"yielded,omitempty"`
	// Spares lists those that must outlast it, since another work needs them and does not own them.
	Spares render.IDs `json:"spares,omitempty"`
	// TakingOver lists those that it has taken, and could still give up in a revert or a rollback. Their last owner stays meanwhile.
	TakingOver render.IDs `json:"takingOver,omitempty"`
	// Inherits lists those of them for which the last owner's content is still the cluster's stable one.
	Inherits render.IDs `json:"inherits,omitempty"`
}

// FromOthers lists the objects that the cluster has, or has had, from another rollout.
func (m Marks) FromOthers() render.IDs {
	return render.ListIDs(append(m.Follows.All(), m.Inherits.All()...))
}
