package nodes

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A kubelet spells the kinds like this.
const (
	configMap = "configmap"
	secret    = "secret"
)

// need is a Secret or ConfigMap that a pod names.
type need struct {
	kind     string
	name     string
	optional *bool
}

// checkConfig notes what keeps a pod from starting, if its image asks for that. A missing volume shows only in an Event.
func (k *kubelet) checkConfig(ctx context.Context, pod *corev1.Pod, l *life) error {
	if !l.has(needsConfig) {
		return nil
	}
	for _, c := range l.containers {
		if c.fault != needsConfig || c.hasRun() {
			continue
		}
		lacks, err := k.missing(ctx, pod.Namespace, environmentNeeds(c.spec))
		if err != nil {
			return err
		}
		c.lacks = lacks
	}
	if slices.ContainsFunc(l.containers, (*container).hasRun) {
		return nil
	}
	for _, volume := range pod.Spec.Volumes {
		lacks, err := k.missing(ctx, pod.Namespace, volumeNeeds(volume))
		if err != nil {
			return err
		}
		if lacks != "" {
			l.unmounted = true
			return k.warn(ctx, pod, "FailedMount", fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", volume.Name, lacks))
		}
	}
	l.unmounted = false
	return nil
}

// missing returns a kubelet's words for the first need that is not met.
func (k *kubelet) missing(ctx context.Context, namespace string, needs []need) (string, error) {
	for _, n := range needs {
		var object client.Object = &corev1.ConfigMap{}
		if n.kind == secret {
			object = &corev1.Secret{}
		}
		err := k.uncached.Get(ctx, client.ObjectKey{Namespace: namespace, Name: n.name}, object)
		if apierrors.IsNotFound(err) && !ptr.Deref(n.optional, false) {
			return fmt.Sprintf("%s %q not found", n.kind, n.name), nil
		}
		if client.IgnoreNotFound(err) != nil {
			return "", err
		}
	}
	return "", nil
}

func environmentNeeds(spec corev1.Container) (needs []need) {
	for _, source := range spec.EnvFrom {
		if ref := source.ConfigMapRef; ref != nil {
			needs = append(needs, need{configMap, ref.Name, ref.Optional})
		}
		if ref := source.SecretRef; ref != nil {
			needs = append(needs, need{secret, ref.Name, ref.Optional})
		}
	}
	for _, variable := range spec.Env {
		source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if ref := source.ConfigMapKeyRef; ref != nil {
			needs = append(needs, need{configMap, ref.Name, ref.Optional})
		}
		if ref := source.SecretKeyRef; ref != nil {
			needs = append(needs, need{secret, ref.Name, ref.Optional})
		}
	}
	return needs
}

func volumeNeeds(volume corev1.Volume) []need {
	switch {
	case volume.ConfigMap != nil:
		return []need{{configMap, volume.ConfigMap.Name, volume.ConfigMap.Optional}}
	case volume.Secret != nil:
		return []need{{secret, volume.Secret.SecretName, volume.Secret.Optional}}
	}
	return nil
}
