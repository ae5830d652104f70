package work

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// noteInputs adds the clusters that the stages select, with what each revision that they could be sent takes from them.
func (v *View) noteInputs(facts fleet.Facts) {
	status := &facts.Rollout.Status
	current := v.revisions.named(status.RevisionName)
	spec := v.revisions.named(status.SpecRevisionName)
	completed := v.revisions.completed(status)
	v.unrendered = nil
	for name := range selected(facts.Stages) {
		c := facts.Clusters[name]
		c.Selected = true
		c.Leaving = slices.ContainsFunc(facts.Stages, func(stage fleet.Stage) bool { return stage.Unfit.Has(name) })
		c.Reachable = fleet.Reachable(v.clusters[name])
		ask := func(p *parsed, sent string) (inputs, problem string) {
			taken := v.inputsFor(p, name, sent)
			c.Rendering = c.Rendering || taken.pending
			if taken.lacks != nil && c.Reachable && !c.Leaving {
				v.unrendered = insert(v.unrendered, *taken.lacks)
			}
			return taken.inputs, taken.problem
		}
		sent := ""
		if c.Record != nil && c.Record.Revision == status.RevisionName && (c.Record.Attempt == status.Attempt || status.RollbackCause != "") {
			sent = c.Record.Inputs
		}
		c.Inputs, c.Unrenderable = ask(current, sent)
		if c.Record == nil {
			c.InstallInputs, c.Uninstallable = ask(completed, "")
			if inputs, problem := ask(spec, ""); problem == "" {
				c.SpecInputs = &inputs
			}
		}
		facts.Clusters[name] = c
	}
}

func insert(set sets.Set[Rendering], rendering Rendering) sets.Set[Rendering] {
	if set == nil {
		return sets.New(rendering)
	}
	return set.Insert(rendering)
}

// taken is what a revision takes from a cluster.
type taken struct {
	// inputs are "" if problem says why it cannot be rendered for the cluster.
	inputs, problem string
	// lacks is set if its chart has no rendering for them. That is pending, unless it has failed for good.
	lacks   *Rendering
	pending bool
}

// inputsFor keeps the inputs that a cluster was sent if only its version of Kubernetes has changed since, so that starts no attempt.
func (v *View) inputsFor(p *parsed, cluster, sent string) taken {
	if p == nil {
		return taken{problem: "its FleetRevision is gone; change the template, or undo to another revision"}
	}
	inputs, err := p.content.InputsFor(v.clusters[cluster])
	if err != nil {
		return taken{problem: err.Error()}
	}
	if inputs == "" {
		return taken{}
	}
	if p.revision.Spec.References != nil && sent != "" && render.SameButForVersion(sent, inputs) {
		inputs = sent
	}
	err = remember(v.memo, inputsKey{p, inputs}, func() error {
		_, err := p.content.With(inputs)
		return err
	})
	if err == nil {
		return taken{inputs: inputs}
	}
	lack, lacks := errors.AsType[render.NotRenderedError](err)
	if !lacks {
		return taken{problem: err.Error()}
	}
	rendering := &Rendering{Revision: p.revision.Name, Inputs: lack.Inputs}
	if fault := v.revisions.supply.Unrenderable[*rendering]; fault != nil {
		return taken{problem: fault.Message, lacks: rendering}
	}
	return taken{inputs: inputs, lacks: rendering, pending: true}
}
