package work

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// updateRule is how OCM's Update treats a kind differently from others.
type updateRule struct {
	// prepare changes the manifest.
	prepare func(want *unstructured.Unstructured)
	// keep puts parts of the live object back in the one that is to be written.
	keep func(next, live *unstructured.Unstructured)
	// recreates is true if the object is deleted and made again, where it cannot be changed.
	recreates bool
}

// updateRules has none for a CRD, an APIService or a workload, whose whole spec is replaced.
var updateRules = map[string]updateRule{
	"Namespace":      {keep: setContent},
	"ServiceAccount": {keep: setContent},
	"Pod":            {keep: setContent},
	"Service":        {prepare: noteSpec, keep: keepUnchangedSpec},
	"Secret":         {keep: keepToken, recreates: true},

	"ClusterRole.rbac.authorization.k8s.io":                       {keep: keepAggregatedRules},
	"MutatingWebhookConfiguration.admissionregistration.k8s.io":   {keep: keepBundles},
	"ValidatingWebhookConfiguration.admissionregistration.k8s.io": {keep: keepBundles},
	"StorageClass.storage.k8s.io":                                 {keep: keepDefaultClass, recreates: true},
}

const (
	specHashAnnotation     = "operator.openshift.io/spec-hash"
	defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"
)

func noteSpec(want *unstructured.Unstructured) {
	hash := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, want.Object["spec"])))
	want.SetAnnotations(mergeKeys(want.GetAnnotations(), map[string]string{specHashAnnotation: hash}))
}

// keepUnchangedSpec leaves drift in a Service, unless it is in the selector or the type. A new spec shows in the metadata, by its hash.
func keepUnchangedSpec(next, live *unstructured.Unstructured) {
	typeOf := func(service *unstructured.Unstructured) string {
		name, _, _ := unstructured.NestedString(service.Object, "spec", "type")
		return cmp.Or(name, string(corev1.ServiceTypeClusterIP))
	}
	selectorOf := func(service *unstructured.Unstructured) map[string]string {
		selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
		return selector
	}
	sameMetadata := equality.Semantic.DeepEqual(next.Object["metadata"], live.Object["metadata"])
	if sameMetadata && typeOf(next) == typeOf(live) && maps.Equal(selectorOf(next), selectorOf(live)) {
		setContent(next, live)
	}
}

func keepToken(next, live *unstructured.Unstructured) {
	filled, has := live.Object["data"].(map[string]any)
	if has && next.Object["type"] == string(corev1.SecretTypeServiceAccountToken) {
		written, _ := next.Object["data"].(map[string]any)
		maps.Copy(filled, written)
		next.Object["data"] = filled
	}
}

func keepAggregatedRules(next, live *unstructured.Unstructured) {
	if next.Object["aggregationRule"] != nil {
		next.Object["rules"] = live.Object["rules"]
	}
}

// keepBundles keeps that of each webhook whose manifest has none. An empty one counts as given.
func keepBundles(next, live *unstructured.Unstructured) {
	running := clientConfigs(live)
	for name, config := range clientConfigs(next) {
		if bundle := running[name]["caBundle"]; config["caBundle"] == nil && bundle != nil {
			config["caBundle"] = bundle
		}
	}
}

// clientConfigs are by the name of their webhook.
func clientConfigs(configuration *unstructured.Unstructured) map[string]map[string]any {
	configs := map[string]map[string]any{}
	webhooks, _ := configuration.Object["webhooks"].([]any)
	for _, item := range webhooks {
		webhook, _ := item.(map[string]any)
		name, _ := webhook["name"].(string)
		if config, has := webhook["clientConfig"].(map[string]any); has {
			configs[name] = config
		}
	}
	return configs
}

func keepDefaultClass(next, live *unstructured.Unstructured) {
	if choice, made := live.GetAnnotations()[defaultClassAnnotation]; made {
		next.SetAnnotations(mergeKeys(next.GetAnnotations(), map[string]string{defaultClassAnnotation: choice}))
	}
}

// refusedAsImmutable has to read the message for some fields, as OCM does: they are refused like any invalid value.
func refusedAsImmutable(err error) bool {
	var refusal *apierrors.StatusError
	if !apierrors.IsInvalid(err) || !errors.As(err, &refusal) || refusal.ErrStatus.Details == nil {
		return false
	}
	return slices.ContainsFunc(refusal.ErrStatus.Details.Causes, func(cause metav1.StatusCause) bool {
		return cause.Type == metav1.CauseTypeForbidden || strings.Contains(cause.Message, "immutable")
	})
}
