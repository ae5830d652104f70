package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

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
