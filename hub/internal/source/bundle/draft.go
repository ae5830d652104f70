package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"errors"

	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/source"
)

// MaxBytes is for the different manifests of all of a revision's renderings together.
const MaxBytes = 2 * source.MaxManifestBytes

// Draft collects renderings for one pack, and keeps each manifest once.
type Draft struct {
	body
	// positions has those of the first pack too, if this is a later one.
	positions map[[sha256.Size]byte]int
	size      int
}

// NewDraft begins a first pack.
func NewDraft() *Draft {
	return &Draft{body: body{Renderings: map[render.ChartInputs][]int{}}, positions: map[[sha256.Size]byte]int{}}
}

// Draft begins a later pack.
func (b *Bundle) Draft() (*Draft, error) {
	d := NewDraft()
	for i, pack := range b.Packs {
		stored, err := bodyOf(pack)
		if err != nil {
			return nil, err
		}
		for position, manifest := range stored.Manifests {
			d.size += len(manifest)
			if i == 0 {
				d.positions[sha256.Sum256(manifest)] = position
			}
		}
	}
	return d, nil
}

// Add takes the manifests that the source gives for some inputs.
func (d *Draft) Add(inputs render.ChartInputs, manifests []json.RawMessage) error {
	positions := make([]int, len(manifests))
	for i, manifest := range manifests {
		// This is the form in which it will be read back.
		manifest, err := json.Marshal(manifest)
		if err != nil {
			return err
		}
		sum := sha256.Sum256(manifest)
		position, known := d.positions[sum]
		if !known && d.size+len(manifest) > MaxBytes {
			return source.Faultf(source.OverLimit,
				"the chart's renderings for all clusters come to more than %d MiB of different manifests; give fewer clusters values of their own",
				MaxBytes>>20)
		}
		if !known {
			position = len(d.positions)
			d.positions[sum] = position
			d.Manifests = append(d.Manifests, manifest)
			d.size += len(manifest)
		}
		positions[i] = position
	}
	d.Renderings[inputs] = positions
	return nil
}

// Bundle ends a first pack. The config is what manifestsFrom gave.
func (d *Draft) Bundle(head Head, config []json.RawMessage) (*Bundle, error) {
	d.Config = config
	pack, err := d.pack(head)
	if err != nil {
		return nil, err
	}
	return &Bundle{Head: head, Hash: pack.Hash(), Packs: []Pack{pack}}, nil
}

// Pack ends a later one. It takes the bundle's salt, so that its hash tells nothing either.
func (d *Draft) Pack(salt string) (Pack, error) { return d.pack(Head{Salt: salt}) }

func (d *Draft) pack(head Head) (Pack, error) {
	return compress(func(encoder *json.Encoder) error { return errors.Join(encoder.Encode(head), encoder.Encode(d.body)) })
}

// Built returns what a first pack has so far. Of a later pack, it has the manifests that the first one lacks, and no rendering.
func (d *Draft) Built() *render.Built {
	built := &render.Built{Manifests: d.Manifests}
	if len(d.positions) == len(d.Manifests) {
		built.Renderings = d.Renderings
	}
	return built
}
