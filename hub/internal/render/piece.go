package render

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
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

// podKinds have pods, besides those that can be released.
var podKinds = sets.New(
	jobKind, releaseKind, schema.GroupKind{Group: "batch", Kind: "CronJob"}, schema.GroupKind{Group: "apps", Kind: "ReplicaSet"},
	schema.GroupKind{Kind: "Pod"}, schema.GroupKind{Kind: "ReplicationController"},
	schema.GroupKind{Group: "apps.kruise.io", Kind: "DaemonSet"}, schema.GroupKind{Group: "argoproj.io", Kind: "Rollout"},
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

// head is what a piece takes from its manifest. Parsing all of a large CRD would take far more time and memory.
type head struct {
	key      key
	version  string
	digest   [sha256.Size]byte
	tier     Tier
	template *Template
	release  *ReleaseState
}

func readHead(raw []byte) (head, error) {
	var o struct {
		metav1.TypeMeta
		Metadata struct{ Namespace, Name string }
	}
	if err := json.Unmarshal(raw, &o); err != nil {
		return head{}, err
	}
	if o.Kind == "" {
		return head{}, errors.New("it has no kind")
	}
	h := head{version: o.APIVersion, digest: sha256.Sum256(raw), tier: Others}
	h.key = key{GroupKind: o.GroupVersionKind().GroupKind(), namespace: o.Metadata.Namespace, name: o.Metadata.Name}
	switch kind := h.key.GroupKind; {
	case kind == namespaceKind, kind == crdKind:
		h.tier = Foundations
		h.key.namespace = ""
	case kind == releaseKind:
		h.tier = Pods
		h.template, h.release = readRelease(raw)
	case releasable[kind] != nil, podKinds.Has(kind):
		h.tier = Pods
		h.template = readTemplate(raw)
	}
	return h, nil
}

// readTemplate returns nil for a manifest with none that a cluster would take.
func readTemplate(raw []byte) *Template {
	var workload struct {
		Spec struct{ Template *corev1.PodTemplateSpec }
	}
	if json.Unmarshal(raw, &workload) != nil || workload.Spec.Template == nil {
		return nil
	}
	// What was read from JSON can be written as JSON.
	pods, _ := json.Marshal(workload.Spec.Template)
	return &Template{Labels: workload.Spec.Template.Labels, Sum: digest(pods)}
}

func readRelease(raw []byte) (*Template, *ReleaseState) {
	var release v1alpha1.BatchRelease
	if json.Unmarshal(raw, &release) != nil || release.Spec.Fleet == nil {
		return nil, nil
	}
	return readTemplate(release.Spec.Workload.Raw), &ReleaseState{
		Attempt: release.Spec.Fleet.Attempt, Paused: release.Spec.RolloutPlan.Paused,
		Rollback: release.Annotations[v1alpha1.RollbackAnnotation] != "",
	}
}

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

// with returns the piece with another manifest of the same object.
func (p *Piece) with(change func(object) (object, error)) (*Piece, error) {
	o, err := parse(p.Manifest.Raw)
	if err == nil {
		o, err = change(o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Key, err)
	}
	changed := *p
	changed.Manifest = o.manifest()
	h, err := readHead(o.raw)
	changed.describe(h)
	return &changed, err
}

// Outlined returns a kept piece cut down to its name.
func (p *Piece) Outlined() (*Piece, error) { return p.with(object.outline) }

// Paused returns a release that is held.
func (p *Piece) Paused() (*Piece, error) { return p.with(object.paused) }

// OnlyKept returns the piece in a form that does not write the object, and that is orphaned by some rules or else stays owned.
func (p *Piece) OnlyKept(id workv1.ResourceIdentifier, rules []workv1.OrphaningRule) (*Piece, error) {
	kept := *p
	kept.Kept, kept.Leading, kept.Rules = true, false, rules
	kept.Configs = []workv1.ManifestConfigOption{keptConfig(id, len(rules) > 0)}
	h, err := readHead(p.Manifest.Raw)
	kept.describe(h)
	return &kept, err
}

// NameOnly returns a piece that has OCM only read the object. It is nil unless the hub is sure of the kind's resource and scope, since a
// config that missed the object would have OCM write that empty manifest.
func (p *Piece) NameOnly() *Piece {
	kind := p.written.GroupKind
	if p.Tier != Pods && !supportKinds.Has(kind) && kind != serviceKind {
		return nil
	}
	return nameOnly(p.version, p.Key)
}

// Absent returns a piece that has OCM read a ConfigMap which need not exist.
func Absent(namespace, name string) *Piece {
	return nameOnly("v1", PieceKey{Kind: configMapKind.Kind, Namespace: namespace, Name: name})
}

func nameOnly(version string, k PieceKey) *Piece {
	named := &Piece{Kept: true, written: k.key()}
	// It has only strings.
	named.Manifest.Raw, _ = json.Marshal(metav1.PartialObjectMetadata{
		TypeMeta: metav1.TypeMeta{APIVersion: version, Kind: k.Kind}, ObjectMeta: metav1.ObjectMeta{Namespace: k.Namespace, Name: k.Name},
	})
	named.Configs = []workv1.ManifestConfigOption{keptConfig(named.Identifier(), false)}
	named.describe(head{key: named.written, version: version, digest: sha256.Sum256(named.Manifest.Raw)})
	return named
}
