package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	strictjson "sigs.k8s.io/json"
)

var apiServiceKind = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}

const caBundleField = "caBundle"

// leftToOthers says what other controllers write in an object that Update would wipe, or returns "". Webhook configurations
// are not among these, since Update keeps their caBundle.
func (c *Content) leftToOthers(o object) string {
	switch {
	case (o.GroupKind == crdKind || o.GroupKind == apiServiceKind) && slices.ContainsFunc(bundleHolders(o.content), lacksBundle):
		return "an injected caBundle"
	case o.isEmptySecret() && o.original() == "":
		return "the data that a controller fills in"
	case releasable[o.GroupKind] != nil && c.leavesCount(o):
		return "a reloader's restart, and its number of replicas"
	case releasable[o.GroupKind] != nil:
		return "a reloader's restart"
	case c.leavesCount(o):
		return "its number of replicas"
	default:
		return ""
	}
}

func (c *Content) isApplied(o object) bool { return c.leftToOthers(o) != "" && o.unappliable() == "" }

// leavesCount reports whether something other than its manifest decides a workload's size.
func (c *Content) leavesCount(o object) bool {
	if o.GroupKind == daemonSetKind || o.content.Object["spec"] == nil {
		return false
	}
	return releasable[o.GroupKind] != nil && !o.hasCount() || len(c.autoscalersOf(o.key)) > 0
}

func (o object) isEmptySecret() bool {
	has := func(field string) bool {
		entries, _ := o.content.Object[field].(map[string]any)
		return len(entries) > 0
	}
	return o.GroupKind == secretKind && !has("data") && !has("stringData")
}

func (o object) hasAccountFields() bool {
	fields := o.content.Object
	return fields["imagePullSecrets"] != nil || fields["automountServiceAccountToken"] != nil || fields["secrets"] != nil
}

// bundleHolders returns the parts of an object that can have a caBundle.
func bundleHolders(content *unstructured.Unstructured) (holders []map[string]any) {
	add := func(from map[string]any, path ...string) {
		value, _, _ := unstructured.NestedFieldNoCopy(from, path...)
		if holder, ok := value.(map[string]any); ok {
			holders = append(holders, holder)
		}
	}
	switch kind := content.GroupVersionKind().GroupKind(); {
	case kind == crdKind:
		add(content.Object, "spec", "conversion", "webhook", "clientConfig")
	case kind == apiServiceKind:
		add(content.Object, "spec")
		// The API server refuses a bundle for one that is local or unverified.
		return slices.DeleteFunc(holders, func(spec map[string]any) bool {
			return spec["service"] == nil || spec["insecureSkipTLSVerify"] == true
		})
	case kind.Group == admissionv1.GroupName:
		webhooks, _ := content.Object["webhooks"].([]any)
		for _, webhook := range webhooks {
			fields, _ := webhook.(map[string]any)
			add(fields, "clientConfig")
		}
	}
	return holders
}

// holdsPlaceholder knows what generators write where a bundle is to be injected: nothing, or a newline in base64.
func holdsPlaceholder(holder map[string]any) bool {
	return holder[caBundleField] == "" || holder[caBundleField] == "Cg=="
}

func lacksBundle(holder map[string]any) bool {
	return holder[caBundleField] == nil || holdsPlaceholder(holder)
}

func (o object) hasPlaceholder() bool {
	return slices.ContainsFunc(bundleHolders(o.content), holdsPlaceholder)
}

// withoutPlaceholders leaves out what would overwrite an injected bundle under any strategy.
func (o object) withoutPlaceholders() (object, error) {
	if !o.hasPlaceholder() {
		return o, nil
	}
	return o.edited(func(content *unstructured.Unstructured) {
		for _, holder := range bundleHolders(content) {
			if holdsPlaceholder(holder) {
				delete(holder, caBundleField)
			}
		}
	})
}

// unappliable says why server-side apply would refuse a manifest that Update accepts, or returns "".
func (o object) unappliable() string {
	if len(o.content.GetManagedFields()) > 0 {
		return "it has metadata.managedFields"
	}
	if releasable[o.GroupKind] == nil {
		return ""
	}
	// Kruise's own CRDs may know more fields than its types here.
	unknown, _ := strictjson.UnmarshalStrict(o.raw, releasable[o.GroupKind].DeepCopyObject())
	if len(unknown) > 0 && o.Group == deploymentKind.Group {
		return "it has the " + unknown[0].Error()
	}
	var parts struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	// What cannot be read is refused under any strategy.
	_ = json.Unmarshal(o.raw, &parts)
	return repeatIn(parts.Spec.Template.Spec)
}

func repeatIn(pod corev1.PodSpec) string {
	var items []string
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, variable := range container.Env {
			items = append(items, fmt.Sprintf("the variable %s of container %s", variable.Name, container.Name))
		}
		for _, port := range container.Ports {
			protocol := cmp.Or(port.Protocol, corev1.ProtocolTCP)
			items = append(items, fmt.Sprintf("the port %d/%s of container %s", port.ContainerPort, protocol, container.Name))
		}
	}
	for _, secret := range pod.ImagePullSecrets {
		items = append(items, "the pull secret "+secret.Name)
	}
	for _, alias := range pod.HostAliases {
		items = append(items, "the host alias "+alias.IP)
	}
	seen := sets.New[string]()
	for _, item := range items {
		if seen.Has(item) {
			return "it repeats " + item
		}
		seen.Insert(item)
	}
	return ""
}
