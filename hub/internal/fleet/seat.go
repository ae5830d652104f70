package fleet

import "github.com/fleetwave/fleetwave/apis/v1alpha1"

// Seat is where a decision leaves one of the clusters that its status counts.
type Seat struct {
	Cluster string
	// Stage is an index in the status's stages. Placed is true if that stage's decisions list the cluster.
	Stage  int
	Placed bool
	State  v1alpha1.ClusterState
	// Record is the wanted one, or nil. It must not be changed.
	Record *Record
	// Started is true if the decision sends it an attempt, so that its work and its report say nothing of that yet.
	Started, InFlight, Finished bool
}

func (m *member) seat(state v1alpha1.ClusterState) Seat {
	return Seat{
		Cluster: m.name, Stage: m.stage, Placed: m.staged, State: state,
		Record: m.record, Started: m.started, InFlight: m.inFlight(), Finished: m.finished,
	}
}
