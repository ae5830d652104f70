package work

import (
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

// specKey names the spec of a FleetRollout or of a FleetRevision.
type specKey struct {
	uid        types.UID
	generation int64
}

type parsed struct {
	revision *v1alpha1.FleetRevision
	content  *render.Content
	err      error
}

func parse(stored *v1alpha1.FleetRevision) *parsed {
	content, err := render.Parse(stored)
	return &parsed{revision: stored, content: content, err: err}
}

// revisions are those of one rollout, each parsed when it is first needed.
type revisions struct {
	stored map[string]*v1alpha1.FleetRevision
	// wanted is the revision of the rollout's spec, which spec names.
	wanted *parsed
	spec   specKey
	// liveReleases has those from releaseDefaults too, unless the spec cannot be read.
	liveReleases []v1alpha1.Release
	memo         *Memo
}

func readRevisions(rollout *v1alpha1.FleetRollout, stored map[string]*v1alpha1.FleetRevision, memo *Memo) revisions {
	r := revisions{stored: stored, spec: specKey{rollout.UID, rollout.Generation}, liveReleases: rollout.Spec.Releases, memo: memo}
	r.wanted = remember(memo, r.spec, func() *parsed {
		wanted, err := revision.Of(rollout)
		if err != nil {
			return &parsed{err: err}
		}
		return parse(wanted)
	})
	if r.wanted.err == nil {
		r.liveReleases = r.wanted.revision.Spec.Releases
	}
	return r
}

func (r *revisions) isWanted(name string) bool {
	return r.wanted.err == nil && r.wanted.revision.Name == name
}

// named returns nil for a revision that is gone, or cannot be read. The spec stands in for its own.
func (r *revisions) named(name string) *parsed {
	if stored := r.stored[name]; stored != nil {
		if p := remember(r.memo, specKey{stored.UID, stored.Generation}, func() *parsed { return parse(stored) }); p.err == nil {
			return p
		}
	}
	if r.isWanted(name) {
		return r.wanted
	}
	return nil
}

// completed returns the revision that the fleet last completed, or nil.
func (r *revisions) completed(status *v1alpha1.FleetRolloutStatus) *parsed {
	if status.Completed == nil {
		return nil
	}
	return r.named(status.Completed.RevisionName)
}

type inputsKey struct {
	revision *parsed
	inputs   string
}

// inputsFor returns what a revision takes from a cluster, or else why it cannot be rendered for it.
func (r *revisions) inputsFor(p *parsed, cluster *clusterv1.ManagedCluster) (inputs, problem string) {
	if p == nil {
		return "", "its FleetRevision is gone; change the template, or undo to another revision"
	}
	inputs, err := p.content.InputsFor(cluster)
	if err != nil {
		return "", err.Error()
	}
	if inputs == "" {
		return "", ""
	}
	return inputs, remember(r.memo, inputsKey{p, inputs}, func() string {
		if _, err := p.content.With(inputs); err != nil {
			return err.Error()
		}
		return ""
	})
}

// featuresKey is all that decides a revision's features. The spec's live releases are part of that.
type featuresKey struct {
	revision       *parsed
	spec           specKey
	inputs, stable string
}

// featuresFor returns those that an agent needs. It has none for what cannot be rendered, which is never sent.
func (r *revisions) featuresFor(p *parsed, inputs, stable string) []string {
	if p == nil {
		return nil
	}
	key := featuresKey{revision: p, spec: r.spec, stable: stable}
	if inputs != "" && p.content.HasObjectsForAgent() {
		key.inputs = inputs
	}
	return remember(r.memo, key, func() []string {
		content, err := p.content.With(key.inputs)
		if err != nil {
			return nil
		}
		var before *render.Content
		if stored := r.named(stable); stored != nil {
			before = stored.content
		}
		features, _ := content.Features(r.liveReleases, before)
		return features
	})
}
