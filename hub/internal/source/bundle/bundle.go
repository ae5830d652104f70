// Package bundle is the stored form of what a revision's references gave. Later releases must read it.
//
// A bundle is a row of packs. Each is two JSON values, compressed with gzip: a Head, and manifests. The first is made with the revision,
// and gives it its name. Each later one adds renderings of the chart, for clusters with new inputs. No pack ever changes.
package bundle

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Head is what can be known of a bundle without unpacking its manifests.
type Head struct {
	// SpecHash, Values and Config identify the spec, what valuesFrom gave, and what manifestsFrom gave. The last two would help to guess a
	// secret, so they must never leave the bundle.
	SpecHash string `json:"specHash,omitempty"`
	Values   string `json:"values,omitempty"`
	Config   string `json:"config,omitempty"`
	// Digest is the source's.
	Digest string `json:"digest,omitempty"`
	// Salt is random, and a rollout's revisions hand it on. So a hash of the bundle tells nothing of what is in it.
	Salt string `json:"salt,omitempty"`
	// SecretValues is true if a Secret gave values to the chart. Hidden are the longer texts among those, to be kept out of messages.
	SecretValues bool     `json:"secretValues,omitempty"`
	Hidden       []string `json:"hidden,omitempty"`

	Notes     []string                  `json:"notes,omitempty"`
	Generated []v1alpha1.GeneratedField `json:"generated,omitempty"`
}

// body is the second value of a pack. In a later pack, positions count the first pack's manifests and then its own.
type body struct {
	Manifests  []json.RawMessage            `json:"manifests,omitempty"`
	Renderings map[render.ChartInputs][]int `json:"renderings,omitempty"`
	Config     []json.RawMessage            `json:"config,omitempty"`
}

// Pack is one of a bundle's.
type Pack []byte

// Hash identifies it.
func (p Pack) Hash() string {
	sum := sha256.Sum256(p)
	return fmt.Sprintf("%x", sum[:6])
}

// Bundle is never changed. It stays compressed, since most revisions are only history.
type Bundle struct {
	Head
	// Hash is that of the first pack.
	Hash  string
	Packs []Pack
}

// Open takes a bundle's packs, with the first in its place.
func Open(packs ...Pack) (*Bundle, error) {
	b := &Bundle{Hash: packs[0].Hash(), Packs: packs}
	decoder, err := decoderOf(packs[0])
	if err == nil {
		err = decoder.Decode(&b.Head)
	}
	if err != nil {
		return nil, fmt.Errorf("reading stored content: %w", err)
	}
	return b, nil
}

// With returns the bundle with one more pack.
func (b *Bundle) With(later Pack) *Bundle {
	return &Bundle{Head: b.Head, Hash: b.Hash, Packs: append(slices.Clone(b.Packs), later)}
}

// Built unpacks the manifests.
func (b *Bundle) Built() (*render.Built, error) {
	built := &render.Built{Renderings: map[render.ChartInputs][]int{}, Salt: b.Salt, SecretValues: b.SecretValues}
	inFirst := 0
	for i, pack := range b.Packs {
		own, err := bodyOf(pack)
		if err != nil {
			return nil, fmt.Errorf("reading stored content: %w", err)
		}
		between := len(built.Manifests) - inFirst
		built.Manifests = append(built.Manifests, own.Manifests...)
		for _, positions := range own.Renderings {
			for j, position := range positions {
				if position >= inFirst {
					positions[j] += between
				}
				if position < 0 || positions[j] >= len(built.Manifests) {
					return nil, errors.New("reading stored content: a rendering names a manifest that is not there")
				}
			}
		}
		// What a cluster was sent must not change, so the earlier rendering wins.
		maps.DeleteFunc(own.Renderings, func(inputs render.ChartInputs, _ []int) bool { return built.Renderings[inputs] != nil })
		maps.Copy(built.Renderings, own.Renderings)
		if i == 0 {
			inFirst, built.Config = len(own.Manifests), own.Config
		}
	}
	return built, nil
}

func bodyOf(pack Pack) (own body, err error) {
	decoder, err := decoderOf(pack)
	if err != nil {
		return body{}, err
	}
	if err := decoder.Decode(&Head{}); err != nil {
		return body{}, err
	}
	err = decoder.Decode(&own)
	return own, err
}

func decoderOf(compressed []byte) (*json.Decoder, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return json.NewDecoder(reader), nil
}

// compress returns what a function encodes.
func compress(encode func(*json.Encoder) error) ([]byte, error) {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	err := errors.Join(encode(json.NewEncoder(writer)), writer.Close())
	return compressed.Bytes(), err
}
