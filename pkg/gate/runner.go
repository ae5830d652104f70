package gate

import (
	"context"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Runner makes calls in the background for the objects that own them. Each call has a goroutine to itself, so a slow
// one holds up no other.
type Runner struct {
	do   func(context.Context, Call) Reply
	wake func(types.NamespacedName)

	mu      sync.Mutex
	running map[types.NamespacedName]map[string]*running
}

type running struct {
	cancel context.CancelFunc
	reply  Reply
}

// NewRunner returns a Runner that makes calls with do, and tells wake of each reply.
func NewRunner(do func(context.Context, Call) Reply, wake func(owner types.NamespacedName)) *Runner {
	return &Runner{do: do, wake: wake, running: map[types.NamespacedName]map[string]*running{}}
}

// Sync starts those of an owner's calls that are new, and cancels and forgets all others. A call outlives ctx.
func (r *Runner) Sync(ctx context.Context, owner types.NamespacedName, calls []Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known := r.running[owner]
	wanted := map[string]*running{}
	for _, call := range calls {
		switch {
		case known[call.ID] != nil:
			wanted[call.ID] = known[call.ID]
		case wanted[call.ID] == nil:
			wanted[call.ID] = r.start(ctx, owner, call)
		}
	}
	for id, call := range known {
		if wanted[id] == nil {
			call.cancel()
		}
	}
	if len(wanted) == 0 {
		delete(r.running, owner)
		return
	}
	r.running[owner] = wanted
}

func (r *Runner) start(ctx context.Context, owner types.NamespacedName, call Call) *running {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	run := &running{cancel: cancel, reply: Reply{Started: time.Now()}}
	go func() {
		defer cancel()
		reply := r.do(ctx, call)
		r.mu.Lock()
		run.reply = reply
		r.mu.Unlock()
		r.wake(owner)
	}()
	return run
}

// Replies returns one for each of an owner's calls, by ID.
func (r *Runner) Replies(owner types.NamespacedName) map[string]Reply {
	r.mu.Lock()
	defer r.mu.Unlock()
	replies := map[string]Reply{}
	for id, call := range r.running[owner] {
		replies[id] = call.reply
	}
	return replies
}

// Notify makes calls once, in order, and only logs those that fail.
func (r *Runner) Notify(ctx context.Context, calls []Call) {
	if len(calls) == 0 {
		return
	}
	go func() {
		for _, call := range calls {
			reply := r.do(context.WithoutCancel(ctx), call)
			if reply.Outcome != v1alpha1.GateGood {
				name := strings.Join(call.gates().Names(), ", ")
				ctrllog.FromContext(ctx).Info("A hook failed, and is not repeated", "hook", name, "message", reply.Message)
			}
		}
	}()
}
