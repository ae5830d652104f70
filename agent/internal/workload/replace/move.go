package replace

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

func (c *control[P]) Hold(ctx context.Context, size int32) error {
	s := c.steering(workload.Stable, workload.Move{To: c.Known.Sizes(), Floor: size - 1, Ceiling: size})
	s.Size = size
	s.Total = max(0, s.Total+size-c.Known.Size)
	s.Victims = nil
	return c.Edit(ctx, func(object P) {
		c.Claim(object, size)
		c.steer(object, s)
	})
}

// Move makes stable pods first, since they restore what a failed or superseded revision has cost.
func (c *control[P]) Move(ctx context.Context, move workload.Move) error {
	f := c.Known
	s := c.steering(workload.Updated, move)
	restoring := move.Back || move.To.Updated == 0 || move.To.Stable > f.Pods.Stable.Live+c.returning
	// With no partition, the updated template may be out only for as many pods as the batch lacks.
	lacking := move.To.Updated - f.Pods.Updated.Live
	if restoring || !c.preview(s).Bounded && (lacking <= 0 || lacking < c.due) {
		s = c.steering(workload.Stable, move)
	}

	way := c.preview(s)
	if way.Surges {
		if err := c.Cheapen(ctx, s.First); err != nil {
			return err
		}
	}
	if err := c.Edit(ctx, func(object P) { c.steer(object, s) }); err != nil || !c.Observed() {
		return err
	}
	for _, pod := range way.Delete {
		// An eviction could be refused for ever, by a budget that this very pod's failure has used up.
		err := c.Cached.Delete(ctx, pod.Pod, client.Preconditions{UID: &pod.UID})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (c *control[P]) preview(s Steering) Way { return c.steer(c.Object.DeepCopyObject().(P), s) }

func (c *control[P]) steer(object P, s Steering) Way {
	goal := c.manifestOf(s.Goal).DeepCopyObject().(P)
	*c.Fields(object).Template = c.Template(goal)
	return c.driver.Steer(object, goal, s)
}

func (c *control[P]) steering(goal workload.Role, move workload.Move) Steering {
	if c.oneWay() {
		goal = workload.Updated
	}
	s := Steering{
		Goal: goal, Turned: goal != c.template, Total: *move.To.Of(goal), Size: c.Known.Size, Floor: move.Floor, Ceiling: move.Ceiling,
		Pods: c.roster.Pods, Current: c.current, Recreated: c.Recreated(),
	}
	if goal == workload.Updated {
		s.First = move.Listed
		if len(s.First) == 0 && c.Known.Pods.Stable.Live > 0 {
			s.First = withRole(s.Pods, workload.Superseded)
		}
	}
	s.Victims = c.victims(goal, move)
	return s
}

// victims returns the pods to replace with the goal's now: those that are not Ready, and then in the roster's order.
// Of each role, as many Ready pods stay as the move leaves it.
func (c *control[P]) victims(goal workload.Role, move workload.Move) []workload.Pod {
	wanted := *move.To.Of(goal) - c.Known.PodsOf(goal).Live - c.due
	if c.roster.Serial {
		wanted = min(wanted, 1-c.due)
	}
	candidates := c.roster.Pods
	if goal == workload.Updated && len(move.Listed) > 0 {
		candidates = move.Listed
	}
	candidates = c.roster.withinReach(candidates)
	notReady := slices.DeleteFunc(slices.Clone(candidates), func(pod workload.Pod) bool { return pod.Ready })
	ready := slices.DeleteFunc(slices.Clone(candidates), func(pod workload.Pod) bool { return !pod.Ready })
	if c.roster.Serial {
		// A pod does not come back while one below it is not Ready.
		slices.Reverse(notReady)
		ready = slices.DeleteFunc(ready, func(pod workload.Pod) bool {
			return slices.ContainsFunc(c.roster.Pods[slices.Index(c.roster.Pods, pod):], func(lower workload.Pod) bool { return !lower.Ready })
		})
	}
	var victims []workload.Pod
	taken, takenReady := map[workload.Role]int32{}, map[workload.Role]int32{}
	for _, pod := range slices.Concat(notReady, ready) {
		pods, left := c.Known.PodsOf(pod.Role), *move.To.Of(pod.Role)
		if pod.Role == goal || int32(len(victims)) >= wanted || pods.Size-taken[pod.Role] <= left {
			continue
		}
		if pod.Ready {
			if pods.Ready-takenReady[pod.Role] <= left {
				continue
			}
			takenReady[pod.Role]++
		}
		taken[pod.Role]++
		victims = append(victims, pod)
	}
	return victims
}

// IsVictim reports whether a pod is one to replace now.
func (s Steering) IsVictim(pod workload.Pod) bool {
	return slices.ContainsFunc(s.Victims, func(victim workload.Pod) bool { return victim.Name == pod.Name })
}
