package supply

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
	"github.com/fleetwave/fleetwave/hub/internal/source/store"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// maxExtension is how many renderings go in one pack, so that the first clusters need not wait for the last.
const maxExtension = 50

// extension is the rendering of stored revisions for clusters that have joined or changed since.
type extension struct {
	job *job[resolve.Extension]
	// revision and inputs are the job's.
	revision string
	inputs   []render.ChartInputs
	// faults is replaced and never changed, since a supply has it.
	faults  map[work.Rendering]*source.Fault
	retries map[work.Rendering]*retry
}

// takeExtension adds what a job has stored to its bundle.
func (s *Shelf) takeExtension() {
	e := &s.extension
	if !e.job.ended() {
		return
	}
	result, err := e.job.result, e.job.err
	e.job = nil
	if b := s.history.Bundles[e.revision]; err == nil && result.Pack != nil && b != nil {
		s.put(b.With(result.Pack))
	}
	if err != nil {
		// The pack may have been stored all the same.
		s.loadedFrom = nil
	}
	faults := map[work.Rendering]*source.Fault{}
	maps.Copy(faults, e.faults)
	for _, inputs := range e.inputs {
		rendering := work.Rendering{Revision: e.revision, Inputs: inputs}
		delete(faults, rendering)
		if failed := cmp.Or(err, result.Faults[inputs]); failed != nil {
			faults[rendering] = faultOf(failed)
			e.retries[rendering].after(faults[rendering], s.library.hub.Clock.Now())
		}
	}
	e.faults = faults
}

func (s *Shelf) orderExtension(ctx context.Context, wanted []work.Rendering) (wait time.Duration) {
	e := &s.extension
	if e.job != nil {
		return 0
	}
	retries := make(map[work.Rendering]*retry, len(wanted))
	e.revision, e.inputs = "", nil
	for _, rendering := range wanted {
		retries[rendering] = cmp.Or(e.retries[rendering], &retry{})
		left := retries[rendering].at.Sub(s.library.hub.Clock.Now())
		switch {
		case s.history.Revisions[rendering.Revision] == nil || s.history.Bundles[rendering.Revision] == nil:
		case left > 0:
			wait = min(cmp.Or(wait, left), left)
		case len(e.inputs) == 0 || rendering.Revision == e.revision && len(e.inputs) < maxExtension:
			e.revision, e.inputs = rendering.Revision, append(e.inputs, rendering.Inputs)
		}
	}
	e.retries = retries
	if len(e.inputs) == 0 {
		return wait
	}
	library, history, name, inputs := s.library, s.history, e.revision, slices.Clone(e.inputs)
	e.job = start(ctx, s.wake(), func(ctx context.Context) (resolve.Extension, error) {
		result, err := library.resolver.Extend(ctx, history, name, inputs)
		if err != nil || result.Pack == nil {
			return result, err
		}
		// No cluster is sent what a restart would render anew.
		return result, library.create(ctx, history.Rollout, store.PackSecrets(history.Rollout.Reference(), history.Bundles[name], result.Pack))
	})
	return 0
}
