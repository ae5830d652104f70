package render

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// clusterScoped has the kinds of Kubernetes and Gateway API that take no namespace. The hub cannot ask a cluster. A
// kind that is missing here is given one, which OCM's work agent and the API server then drop.
var clusterScoped = sets.New(strings.Fields(`
	Namespace Node PersistentVolume
	CustomResourceDefinition.apiextensions.k8s.io APIService.apiregistration.k8s.io
	ClusterRole.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io
	MutatingWebhookConfiguration.admissionregistration.k8s.io ValidatingWebhookConfiguration.admissionregistration.k8s.io
	MutatingAdmissionPolicy.admissionregistration.k8s.io MutatingAdmissionPolicyBinding.admissionregistration.k8s.io
	ValidatingAdmissionPolicy.admissionregistration.k8s.io ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io
	StorageClass.storage.k8s.io CSIDriver.storage.k8s.io VolumeAttributesClass.storage.k8s.io
	PriorityClass.scheduling.k8s.io RuntimeClass.node.k8s.io IngressClass.networking.k8s.io DeviceClass.resource.k8s.io
	FlowSchema.flowcontrol.apiserver.k8s.io PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io
	GatewayClass.gateway.networking.k8s.io`)...)

// inNamespace gives a namespace to each object that needs one and names none.
func inNamespace(objects []object, namespace string) error {
	unscoped := clusterScoped.Clone()
	for _, o := range objects {
		if o.GroupKind == crdKind && o.text("spec", "scope") == "Cluster" {
			unscoped.Insert(schema.GroupKind{Group: o.text("spec", "group"), Kind: o.text("spec", "names", "kind")}.String())
		}
	}
	for i, o := range objects {
		if namespace == "" || o.namespace != "" || unscoped.Has(o.GroupKind.String()) {
			continue
		}
		var err error
		objects[i], err = o.edited(func(content *unstructured.Unstructured) { content.SetNamespace(namespace) })
		if err != nil {
			return err
		}
	}
	return nil
}
