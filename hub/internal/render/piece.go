package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Tier is an object's place in the order in which several works are filled.
type Tier int

const (
	// Foundations are CRDs and Namespaces.
	Foundations Tier = iota
	// Others start no pod.
	Others
	// Pods are workloads, Jobs and BatchReleases.
	Pods
)

// pausedField is what a BatchRelease grows by when it is paused. It always has room for that.
const pausedField = `"paused":true,`

// What a piece may add to a work in etcd, besides its manifest and its configs.
const (
	statusBytes    = 1200
	conditionBytes = 400
	feedbackBytes  = 1100
)

// PieceKey identifies an object, whatever its API version.
type PieceKey struct{ Group, Kind, Namespace, Name string }

func (k PieceKey) key() key {
	return key{GroupKind: schema.GroupKind{Group: k.Group, Kind: k.Kind}, namespace: k.Namespace, name: k.Name}
}

// String is its kind and name, as in "Service shop/web".
func (k PieceKey) String() string { return k.key().title() }

// Piece is one manifest with all that a spec says about it, so that it can go in any work. Clusters share it, so it is never changed.
type Piece struct {
	Key PieceKey
	// ID is that of its claim.
	ID       string
	Tier     Tier
	Manifest workv1.Manifest
	// Configs and Rules are the entries of manifestConfigs and the orphan rules that match it, with no wildcard. It is orphaned if it
	// has any rule.
	Configs []workv1.ManifestConfigOption
	Rules   []workv1.OrphaningRule
	// Strategy is "" for OCM's default.
	Strategy workv1.UpdateStrategyType
	// Kept is as in Work, and Leading as in Progress.
	Kept, Leading bool
	// Sum is a digest of the manifest and the configs.
	Sum string
	// Size is what OCM's webhook counts, and Weight a high guess at what etcd does.
	Size, Weight int
	// Template is nil unless it has one for pods, or carries a workload.
	Template *Template
	// Release is nil unless it is a BatchRelease that the hub has made.
	Release *ReleaseState

	// written is the key with the manifest's own namespace.
	written key
	version string
}

// Template tells of a workload's pods.
type Template struct {
	Labels map[string]string
	// Sum is equal for two that make the same pods.
	Sum string
}

// ReleaseState is what a BatchRelease tells its agent to do.
type ReleaseState struct {
	Attempt          v1alpha1.Attempt
	Paused, Rollback bool
}

// Orphaned reports whether the work that has the piece does not own the object.
func (p *Piece) Orphaned() bool { return len(p.Rules) > 0 }

// Identifier names the object as OCM's rules do, with a guess at its resource.
func (p *Piece) Identifier() workv1.ResourceIdentifier { return object{key: p.written}.identifier() }

// Pieces returns one for each manifest, of which so many from the first are leading.
func (w Work) Pieces(leading int) ([]*Piece, error) {
	reader := w.Reader
	if reader == nil {
		reader = &Reader{}
	}
	manifests := w.Spec.Workload.Manifests
	pieces, heads := make([]*Piece, len(manifests)), make([]head, len(manifests))
	own := max(0, len(manifests)-w.Kept)
	for i, manifest := range manifests {
		var err error
		heads[i], err = readOnce(reader.heads, manifest.Raw, readHead)
		if err != nil {
			return nil, fmt.Errorf("manifest %d of the ManifestWork: %w", i, err)
		}
		pieces[i] = &Piece{Manifest: manifest, Kept: i >= own, Leading: i < min(leading, own), written: heads[i].key}
	}
	distribute(w.Spec, pieces, own)
	for i, piece := range pieces {
		piece.describe(heads[i])
	}
	return pieces, nil
}

// describe fills in all that follows from the manifest and the configs.
func (p *Piece) describe(h head) {
	p.Key = PieceKey{Group: h.key.Group, Kind: h.key.Kind, Namespace: h.key.namespace, Name: h.key.name}
	if clusterScoped.Has(h.key.GroupKind.String()) {
		p.Key.Namespace = ""
	}
	p.version = h.version
	p.ID, p.Tier, p.Template, p.Release = h.key.claimID(), h.tier, h.template, h.release
	// They have only strings, numbers and lists.
	configs, _ := json.Marshal(p.Configs)
	sum := sha256.Sum256(slices.Concat(h.digest[:], configs))
	p.Sum = fmt.Sprintf("%x", sum[:8])
	p.Size = p.Manifest.Size()
	if p.Release != nil && !p.Release.Paused {
		p.Size += len(pausedField)
	}
	p.Weight = p.Size + len(configs) + statusBytes
	for _, config := range p.Configs {
		p.Weight += len(config.ConditionRules)*conditionBytes + len(config.FeedbackRules)*feedbackBytes
	}
	// One with another resource than was guessed may be the very entry that OCM goes by.
	exact, _ := ConfigFor(p.Identifier(), p.Configs)
	p.Strategy = strategyOf(exact)
	for i := 0; p.Strategy == "" && i < len(p.Configs); i++ {
		p.Strategy = strategyOf(p.Configs[i])
	}
}
