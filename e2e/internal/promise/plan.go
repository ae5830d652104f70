package promise

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// shape has what the watcher reads of any kind of workload.
type shape struct {
	Kind string
	Spec struct {
		Replicas                 *int
		Template                 corev1.PodTemplateSpec
		Strategy, UpdateStrategy strategy
	}
	Status struct{ DesiredNumberScheduled int }
}

type strategy struct {
	Type                     string
	MaxSurge, MaxUnavailable *intstr.IntOrString
	RollingUpdate            *strategy
}

// own returns whether the workload's own strategy surges, and how many pods it lets be down.
func (s shape) own(size int) (surges bool, down int) {
	limits := cmp.Or(s.Spec.Strategy.RollingUpdate, s.Spec.UpdateStrategy.RollingUpdate, &s.Spec.UpdateStrategy)
	surge := intstr.FromInt32(0)
	unavailable := intstr.FromInt32(1)
	switch s.Kind {
	case "Deployment":
		surge = intstr.FromString("25%")
		unavailable = intstr.FromString("25%")
	case "CloneSet":
		unavailable = intstr.FromString("20%")
	}
	roundUp := s.Kind == "CloneSet" || s.Kind == "DaemonSet"
	return scaled(cmp.Or(limits.MaxSurge, &surge), size, true) > 0, scaled(cmp.Or(limits.MaxUnavailable, &unavailable), size, roundUp)
}

// plan is how an image may spread.
type plan struct {
	v1alpha1.RolloutPlan
	release  string
	attempt  v1alpha1.Attempt
	desired  shape
	skipped  []string
	promoted bool
	// passed is how many batches have had enough Ready pods, and inherited how many pods the attempt found.
	passed, inherited int
}

func (p *plan) recreates() bool { return p.desired.Spec.Strategy.Type == "Recreate" }

func (p *plan) batch(i int) v1alpha1.RolloutBatch {
	if i < 0 || i >= len(p.RolloutBatches) {
		return v1alpha1.RolloutBatch{}
	}
	return p.RolloutBatches[i]
}

func (p *plan) batches() int {
	if p.batch(len(p.RolloutBatches)-1).UpTo != nil {
		return len(p.RolloutBatches) + 1
	}
	return max(len(p.RolloutBatches), int(ptr.Deref(p.NumBatches, 1)))
}

// total is the number of new pods once batch i, counted from 0, is done.
func (p *plan) total(i, size int) int {
	if i >= p.batches()-1 || p.recreates() {
		return size
	}
	total := 0
	for j := range i + 1 {
		switch b := p.batch(j); {
		case b.UpTo != nil:
			total = max(total, scaled(b.UpTo, size, true))
		case b.Replicas == nil && b.PodList == nil:
			total += (size + j) / p.batches()
		default:
			listed := slices.DeleteFunc(slices.Clone(b.PodList), func(name string) bool { return slices.Contains(p.skipped, name) })
			total += scaled(b.Replicas, size, true) + len(listed)
		}
	}
	return min(total, size)
}

func (p *plan) maxUnavailable(i, size int) int { return scaled(p.batch(i).MaxUnavailable, size, true) }

func (p *plan) allowed(size int) int {
	if p.promoted {
		return size
	}
	return max(p.inherited, p.total(min(p.passed, int(ptr.Deref(p.BatchPartition, int32(p.passed)))), size))
}

func (p *plan) advance(live, ready, size int) {
	for ; p.passed < p.batches()-1; p.passed++ {
		total := p.total(p.passed, size)
		if live < total || ready+p.maxUnavailable(p.passed, size) < total || ready == 0 && total > 0 {
			return
		}
	}
}

func (p *plan) floor(size int, cramped bool) int {
	if p.recreates() {
		return 0
	}
	// The batch that has just passed may still be removing its old pods.
	floor := size - max(p.maxUnavailable(p.passed, size), p.maxUnavailable(p.passed-1, size))
	switch surges, down := p.desired.own(size); {
	case p.RolloutStrategy == v1alpha1.DecreaseFirst || p.RolloutStrategy == "" && !surges:
		floor -= max(1, down)
	case p.RolloutStrategy == "" && cramped:
		floor -= down
	}
	return floor
}
