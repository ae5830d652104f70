package resolve

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
)

// Config is what a rollout's valuesFrom and manifestsFrom give at one moment.
type Config struct {
	values    []bundle.Values
	manifests []json.RawMessage
	// valuesSum and manifestsSum identify them.
	valuesSum, manifestsSum string
}

// ReadConfig gives a Fault if an object or a key is missing.
func ReadConfig(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) (*Config, error) {
	config := &Config{}
	for i, ref := range valuesFrom(&rollout.Spec) {
		values, err := readValues(ctx, hub, rollout.Namespace, ref, helmPath.Child("valuesFrom").Index(i))
		if err != nil {
			return nil, err
		}
		config.values = append(config.values, values)
	}
	for i, ref := range rollout.Spec.ManifestsFrom {
		manifest, err := readManifest(ctx, hub, rollout, ref, field.NewPath("spec", "manifestsFrom").Index(i))
		if err != nil {
			return nil, err
		}
		config.manifests = append(config.manifests, manifest)
	}
	values, manifests := sha256.New(), sha256.New()
	for _, layer := range config.values {
		fmt.Fprintf(values, "%d:%s", len(layer.Data), layer.Data)
	}
	for _, manifest := range config.manifests {
		manifests.Write(manifest)
	}
	config.valuesSum, config.manifestsSum = fmt.Sprintf("%x", values.Sum(nil)), fmt.Sprintf("%x", manifests.Sum(nil))
	return config, nil
}

// Made reports whether a bundle was made from this config, and from the spec with that hash.
func (c *Config) Made(b *bundle.Bundle, specHash string) bool {
	return b != nil && b.SpecHash == specHash && b.Values == c.valuesSum && b.Config == c.manifestsSum
}

// Reference names an object of a rollout's namespace.
type Reference struct {
	Kind v1alpha1.ConfigKind
	Name string
}

// References lists all that a spec reads there, with the login.
func References(spec *v1alpha1.FleetRolloutSpec) (all []Reference) {
	for _, ref := range valuesFrom(spec) {
		all = append(all, Reference{ref.Kind, ref.Name})
	}
	for _, ref := range spec.ManifestsFrom {
		all = append(all, Reference{ref.Kind, ref.Name})
	}
	if spec.Source != nil && spec.Source.SecretRef != nil {
		all = append(all, Reference{v1alpha1.SecretKind, spec.Source.SecretRef.Name})
	}
	return all
}

func valuesFrom(spec *v1alpha1.FleetRolloutSpec) []v1alpha1.ValuesReference {
	if chart := source.ChartOf(spec); chart != nil {
		return chart.ValuesFrom
	}
	return nil
}

func readValues(ctx context.Context, hub client.Reader, namespace string, ref v1alpha1.ValuesReference, path *field.Path,
) (bundle.Values, error) {
	key := cmp.Or(ref.Key, v1alpha1.DefaultValuesKey)
	values := bundle.Values{Name: fmt.Sprintf("%s %s, key %s", ref.Kind, ref.Name, key), Secret: ref.Kind == v1alpha1.SecretKind}
	object, err := get(ctx, hub, namespace, Reference{ref.Kind, ref.Name}, path)
	if err != nil {
		return values, err
	}
	found := false
	switch object := object.(type) {
	case *corev1.Secret:
		values.Data, found = object.Data[key]
	case *corev1.ConfigMap:
		values.Data, found = object.BinaryData[key]
		if text, isText := object.Data[key]; isText {
			values.Data, found = []byte(text), true
		}
	}
	if !found {
		return values, source.Faultf(source.Missing, "%s: %s %s/%s has no key %s; add it, or name another",
			path, ref.Kind, namespace, ref.Name, key)
	}
	return values, nil
}

// readManifest leaves out labels and others' annotations. They tell tools on the hub what is theirs, and would mislead those in a cluster.
func readManifest(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout, ref v1alpha1.ManifestReference, path *field.Path,
) (json.RawMessage, error) {
	object, err := get(ctx, hub, rollout.Namespace, Reference{ref.Kind, ref.Name}, path)
	if err != nil {
		return nil, err
	}
	kind := metav1.TypeMeta{APIVersion: "v1", Kind: string(ref.Kind)}
	meta := metav1.ObjectMeta{
		Namespace:   cmp.Or(ref.As.Namespace, rollout.Spec.TargetNamespace, rollout.Namespace),
		Name:        cmp.Or(ref.As.Name, ref.Name),
		Annotations: object.GetAnnotations(),
	}
	maps.DeleteFunc(meta.Annotations, func(name, _ string) bool { return !strings.HasPrefix(name, v1alpha1.GroupVersion.Group+"/") })
	switch object := object.(type) {
	case *corev1.Secret:
		object.TypeMeta, object.ObjectMeta, object.Immutable = kind, meta, nil
	case *corev1.ConfigMap:
		object.TypeMeta, object.ObjectMeta, object.Immutable = kind, meta, nil
	}
	return json.Marshal(object)
}

// get returns a *corev1.Secret or a *corev1.ConfigMap.
func get(ctx context.Context, hub client.Reader, namespace string, ref Reference, path *field.Path) (client.Object, error) {
	var object client.Object = &corev1.ConfigMap{}
	if ref.Kind == v1alpha1.SecretKind {
		object = &corev1.Secret{}
	}
	switch err := hub.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, object); {
	case apierrors.IsNotFound(err):
		return nil, source.Faultf(source.Missing, "%s: %s %s/%s does not exist; create it, or name another", path, ref.Kind, namespace, ref.Name)
	case err != nil:
		return nil, fmt.Errorf("%s: reading %s %s/%s: %w", path, ref.Kind, namespace, ref.Name, err)
	}
	return object, nil
}
