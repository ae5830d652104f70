// Package store keeps bundles in Secrets of their rollout's namespace. Nothing else names those Secrets: they are found by their labels.
package store

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
)

// A blob is a pack or a chart. It is cut into pieces, with one in each Secret.
const (
	// pieceBytes leaves room under 1 MiB for the rest of a Secret, also where its data is written in base64.
	pieceBytes = 750_000
	// kindLabel says whether the blob is a pack or a chart.
	kindLabel = "fleetwave.io/content"
	kindPack  = "manifests"
	kindChart = "chart"
	// The keys of a Secret: the hash of the whole blob, the number of this piece from 0, and its bytes.
	blobKey  = "blob"
	pieceKey = "piece"
	dataKey  = "data"
)

// Bundles are a rollout's, by the name of their revision.
type Bundles map[string]*bundle.Bundle

// Load returns those of a rollout that are whole, except those that belong to an earlier rollout of the same name.
func Load(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) (Bundles, error) {
	blobs, err := read(ctx, hub, rollout, labels.Set{kindLabel: kindPack})
	if err != nil {
		return nil, err
	}
	bundles := Bundles{}
	for hash, packs := range blobs {
		first := slices.IndexFunc(packs, func(pack bundle.Pack) bool { return pack.Hash() == hash })
		if first < 0 {
			continue
		}
		packs[0], packs[first] = packs[first], packs[0]
		opened, err := bundle.Open(packs...)
		if err != nil {
			return nil, err
		}
		bundles[revision.Name(rollout.Name, hash)] = opened
	}
	return bundles, nil
}

// LoadChart returns the chart that is stored beside a bundle.
func LoadChart(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout, b *bundle.Bundle) (*bundle.Chart, error) {
	blobs, err := read(ctx, hub, rollout, labels.Set{kindLabel: kindChart, v1alpha1.StoredContentLabel: b.Hash})
	if err != nil {
		return nil, err
	}
	if len(blobs[b.Hash]) == 0 {
		return nil, source.Faultf(source.Lost, "the Secrets that hold the chart of FleetRevision %s are gone; restore them, or change the spec",
			revision.Name(rollout.Name, b.Hash))
	}
	return bundle.DecodeChart(blobs[b.Hash][0])
}

// read returns the blobs that are whole, by the hash of their bundle.
func read(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout, which labels.Set) (map[string][]bundle.Pack, error) {
	var secrets corev1.SecretList
	selector := client.MatchingLabels(labels.Merge(rollout.Reference().Labels(), which))
	if err := hub.List(ctx, &secrets, client.InNamespace(rollout.Namespace), selector); err != nil {
		return nil, fmt.Errorf("reading the Secrets of FleetRollout %s: %w", rollout.Name, err)
	}
	type blobID struct{ bundle, blob string }
	pieces := map[blobID]map[int][]byte{}
	for _, secret := range secrets.Items {
		number, err := strconv.Atoi(string(secret.Data[pieceKey]))
		id := blobID{secret.Labels[v1alpha1.StoredContentLabel], string(secret.Data[blobKey])}
		// That label is what an admission policy keeps others from setting.
		if err != nil || id.bundle == "" || OfPredecessor(&secret, rollout) {
			continue
		}
		if pieces[id] == nil {
			pieces[id] = map[int][]byte{}
		}
		pieces[id][number] = secret.Data[dataKey]
	}
	blobs := map[string][]bundle.Pack{}
	for id, found := range pieces {
		var blob bundle.Pack
		for _, number := range slices.Sorted(maps.Keys(found)) {
			blob = append(blob, found[number]...)
		}
		// The hub may have died between two pieces.
		if blob.Hash() == id.blob {
			blobs[id.bundle] = append(blobs[id.bundle], blob)
		}
	}
	for _, found := range blobs {
		slices.SortFunc(found, func(a, b bundle.Pack) int { return bytes.Compare(a, b) })
	}
	return blobs, nil
}

// OfPredecessor reports whether an object is about to be collected with an earlier rollout of the same name.
func OfPredecessor(object metav1.Object, rollout *v1alpha1.FleetRollout) bool {
	return metav1.GetControllerOf(object) != nil && !metav1.IsControlledBy(object, rollout)
}

// Secrets returns those for a new bundle, in the order in which to create them. The bundle is whole only with the last. The chart is nil
// for any other source.
func Secrets(rollout v1alpha1.RolloutReference, b *bundle.Bundle, chart *bundle.Chart) ([]*corev1.Secret, error) {
	var secrets []*corev1.Secret
	if chart != nil {
		encoded, err := chart.Encode()
		if err != nil {
			return nil, err
		}
		secrets = cut(rollout, b, kindChart, kindChart, encoded)
	}
	return append(secrets, PackSecrets(rollout, b, b.Packs[0])...), nil
}

// PackSecrets returns those for one pack of a bundle.
func PackSecrets(rollout v1alpha1.RolloutReference, b *bundle.Bundle, pack bundle.Pack) []*corev1.Secret {
	return cut(rollout, b, kindPack, pack.Hash(), pack)
}

func cut(rollout v1alpha1.RolloutReference, b *bundle.Bundle, kind, name string, blob bundle.Pack) (secrets []*corev1.Secret) {
	hash := blob.Hash()
	for piece := range slices.Chunk(blob, pieceBytes) {
		number := strconv.Itoa(len(secrets))
		secrets = append(secrets, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: rollout.Namespace,
				Name:      fmt.Sprintf("%s-%s-%s", revision.Name(rollout.Name, b.Hash), name, number),
				Labels:    labels.Merge(rollout.Labels(), labels.Set{v1alpha1.StoredContentLabel: b.Hash, kindLabel: kind}),
			},
			Type:      v1alpha1.StoredContentType,
			Immutable: new(true),
			// A client reads the reply into these bytes.
			Data: map[string][]byte{blobKey: []byte(hash), pieceKey: []byte(number), dataKey: slices.Clone(piece)},
		})
	}
	return secrets
}
