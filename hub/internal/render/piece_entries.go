package render

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"
)

// distribute gives each piece the configs and the orphan rules that a spec has for it. So many pieces from the first are not kept.
func distribute(spec workv1.ManifestWorkSpec, pieces []*Piece, own int) {
	configs := spec.ManifestConfigs
	for _, piece := range pieces[own:] {
		piece.Configs = []workv1.ManifestConfigOption{keptConfig(piece.Identifier(), false)}
		if len(configs) > 0 {
			piece.Configs[0], configs = configs[0], configs[1:]
		}
	}
	index := indexPieces(pieces)
	for _, config := range configs {
		index.eachMatch(config.ResourceIdentifier, func(piece *Piece, id workv1.ResourceIdentifier) {
			exact := config
			exact.ResourceIdentifier = id
			// The hub's entry may equal the user's, and both count.
			repeats := id != piece.Identifier() &&
				slices.ContainsFunc(piece.Configs, func(other workv1.ManifestConfigOption) bool { return reflect.DeepEqual(other, exact) })
			if !piece.Kept && !repeats {
				piece.Configs = append(piece.Configs, exact)
			}
		})
	}

	switch option := spec.DeleteOption; {
	case OrphansAll(option):
		for _, piece := range pieces {
			piece.Rules = []workv1.OrphaningRule{workv1.OrphaningRule(piece.Identifier())}
		}
	case option != nil && option.PropagationPolicy == workv1.DeletePropagationPolicyTypeSelectivelyOrphan && option.SelectivelyOrphan != nil:
		for _, rule := range option.SelectivelyOrphan.OrphaningRules {
			index.eachMatch(workv1.ResourceIdentifier(rule), func(piece *Piece, id workv1.ResourceIdentifier) {
				// A rule has no wildcards.
				if workv1.OrphaningRule(id) == rule && !slices.Contains(piece.Rules, rule) {
					piece.Rules = append(piece.Rules, rule)
				}
			})
		}
	}
}

type pieceIndex struct {
	all    []*Piece
	byName map[string][]*Piece
	// guessed has the resource that the hub takes each piece to be.
	guessed sets.Set[schema.GroupResource]
}

func indexPieces(pieces []*Piece) pieceIndex {
	index := pieceIndex{all: pieces, byName: map[string][]*Piece{}, guessed: sets.New[schema.GroupResource]()}
	for _, piece := range pieces {
		id := piece.Identifier()
		index.byName[id.Name] = append(index.byName[id.Name], piece)
		index.guessed.Insert(schema.GroupResource{Group: id.Group, Resource: id.Resource})
	}
	return index
}

// eachMatch visits the pieces that OCM may match a pattern to, with the pattern narrowed down to each. The hub can be wrong about a
// kind's resource and about whether it has a namespace, and an entry that matches nothing does no harm.
func (index pieceIndex) eachMatch(pattern workv1.ResourceIdentifier, visit func(*Piece, workv1.ResourceIdentifier)) {
	candidates := index.byName[pattern.Name]
	if strings.Contains(pattern.Name, "*") {
		candidates = index.all
	}
	guessed := index.guessed.Has(schema.GroupResource{Group: pattern.Group, Resource: pattern.Resource})
	for _, piece := range candidates {
		id := piece.Identifier()
		if id.Group != pattern.Group || !matches(pattern.Name, id.Name) {
			continue
		}
		// No plural begins with another letter than its kind.
		if id.Resource != pattern.Resource && (guessed || !strings.HasPrefix(pattern.Resource, id.Resource[:1])) {
			continue
		}
		id.Resource = pattern.Resource
		if matches(pattern.Namespace, id.Namespace) {
			visit(piece, id)
		}
		if id.Namespace != "" && matches(pattern.Namespace, "") {
			id.Namespace = ""
			visit(piece, id)
		}
	}
}
