package preview

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
)

// find returns the last of a kind and a name, which is the one that an apply would leave.
func (g Given) find(namespace string, ref resolve.Reference) (document.Document, bool) {
	for _, d := range slices.Backward(g.Config) {
		if d.GetNamespace() == namespace && d.GetKind() == string(ref.Kind) && d.GetName() == ref.Name {
			return d, true
		}
	}
	return document.Document{}, false
}

// delivers reports whether the files have any of a rollout's manifestsFrom.
func (g Given) delivers(rollout *v1alpha1.FleetRollout) bool {
	return slices.ContainsFunc(rollout.Spec.ManifestsFrom, func(ref v1alpha1.ManifestReference) bool {
		_, found := g.find(rollout.Namespace, resolve.Reference{Kind: ref.Kind, Name: ref.Name})
		return found
	})
}

// afterApply is a hub as it would be with the Secrets and ConfigMaps of the files. It sends it none of them.
type afterApply struct {
	client.Reader
	given Given
}

// Get implements client.Reader.
func (h afterApply) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	d, found := h.given.find(key.Namespace, referenceTo(key, object))
	if !found {
		return h.Reader.Get(ctx, key, object, options...)
	}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, object) != nil {
		// The error could quote a value.
		return d.Errorf("a field has the wrong type; each value must be a string, and for a Secret's data in base64")
	}
	if secret, isSecret := object.(*corev1.Secret); isSecret {
		store(secret)
	}
	return nil
}

// store does to a Secret what the API server does.
func store(secret *corev1.Secret) {
	if secret.Type == "" {
		secret.Type = corev1.SecretTypeOpaque
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, value := range secret.StringData {
		secret.Data[key] = []byte(value)
	}
	secret.StringData = nil
}

// referenceTo has no kind for any object but a Secret or a ConfigMap.
func referenceTo(key client.ObjectKey, object client.Object) resolve.Reference {
	ref := resolve.Reference{Name: key.Name}
	switch object.(type) {
	case *corev1.Secret:
		ref.Kind = v1alpha1.SecretKind
	case *corev1.ConfigMap:
		ref.Kind = v1alpha1.ConfigMapKind
	}
	return ref
}

// noHub lists nothing. What is only delivered changes no batch and no Job, so it gives that as an empty object.
type noHub struct {
	// needed are the chart's values and the login.
	needed []resolve.Reference
}

// needsHub is the error for an object that only a hub has.
type needsHub resolve.Reference

func (n needsHub) Error() string {
	return fmt.Sprintf("with no hub, the files must have %s %s", n.Kind, n.Name)
}

// Get implements client.Reader.
func (h noHub) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	if ref := referenceTo(key, object); slices.Contains(h.needed, ref) {
		return needsHub(ref)
	}
	return nil
}

// List implements client.Reader.
func (noHub) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }
