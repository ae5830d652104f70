package controller

import (
	"cmp"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// checkedInputs is above the clusters of any one hub.
const checkedInputs = 20_000

// parsedKey names the spec of a FleetRollout or of a FleetRevision.
type parsedKey struct {
	uid        types.UID
	generation int64
}

type parsedRevision struct {
	revision *v1alpha1.FleetRevision
	content  *render.Content
	err      error
	// checked has the reason why some inputs cannot be rendered, or "" if they can.
	checked *lru.Cache
	// features has those that an agent needs, by featureKey.
	features *lru.Cache
}

func (o *observation) parse(owner client.Object, load func() (*v1alpha1.FleetRevision, error)) *parsedRevision {
	key := parsedKey{uid: owner.GetUID(), generation: owner.GetGeneration()}
	parsed := cmp.Or(o.memory.parsed[key], o.parsedBefore[key])
	if parsed == nil {
		parsed = &parsedRevision{checked: lru.New(checkedInputs), features: lru.New(checkedInputs)}
		if parsed.revision, parsed.err = load(); parsed.err == nil {
			parsed.content, parsed.err = render.Parse(parsed.revision)
		}
	}
	o.memory.parsed[key] = parsed
	return parsed
}

// stored returns nil for a revision that is gone, or cannot be read. The spec stands in for its own.
func (o *observation) stored(name string) *parsedRevision {
	if stored := o.revisions[name]; stored != nil {
		if parsed := o.parse(stored, func() (*v1alpha1.FleetRevision, error) { return stored, nil }); parsed.err == nil {
			return parsed
		}
	}
	if o.wanted != nil && o.wanted.revision.Name == name {
		return o.wanted
	}
	return nil
}

// inputsFor returns what a revision takes from a cluster, or else why it cannot be rendered for it.
func (p *parsedRevision) inputsFor(cluster *clusterv1.ManagedCluster) (inputs, problem string) {
	if p == nil {
		return "", "its FleetRevision is gone; change the template, or undo to another revision"
	}
	inputs, err := p.content.InputsFor(cluster)
	if err != nil {
		return "", err.Error()
	}
	if inputs == "" {
		return "", ""
	} else if known, ok := p.checked.Get(inputs); ok {
		return inputs, known.(string)
	}
	if _, err := p.content.With(inputs); err != nil {
		problem = err.Error()
	}
	p.checked.Add(inputs, problem)
	return inputs, problem
}
