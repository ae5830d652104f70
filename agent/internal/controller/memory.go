package controller

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// absence is far longer than an unfinished release ever goes between two looks.
const absence = time.Minute

// memory is what the reconciler keeps of one release between passes.
type memory struct {
	uid types.UID
	// refused is the error of the last action, until one succeeds.
	refused string
	// routeWritten is the key of the manifest that its route is known to have. After a restart it may be given once more.
	routeWritten string
	// stepped is when a step was last stored, by the wall clock, which deadlines are kept in.
	stepped time.Time
}

func (r *Reconciler) memoryOf(br *v1alpha1.BatchRelease) *memory {
	name := types.NamespacedName{Namespace: br.Namespace, Name: br.Name}
	if known, ok := r.memories.Load(name); ok && known.(*memory).uid == br.UID {
		return known.(*memory)
	}
	fresh := &memory{uid: br.UID}
	r.memories.Store(name, fresh)
	return fresh
}

// wasAway reports whether there has been a restart, an outage or a jump of the clock since the last step.
func (m *memory) wasAway(now time.Time) bool {
	return now.Sub(m.stepped).Abs() > absence
}
