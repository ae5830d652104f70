package contract_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func objectOf(format string, args ...any) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal(fmt.Appendf(nil, format, args...), object)).To(Succeed())
	return object
}

// inCluster returns the YAML of an object, but for its metadata and status.
func inCluster(manifest client.Object) string {
	GinkgoHelper()
	kind, err := spoke.GroupVersionKindFor(manifest)
	Expect(err).NotTo(HaveOccurred())
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(kind)
	Expect(spoke.Get(ctx, client.ObjectKeyFromObject(manifest), live)).To(Succeed())
	delete(live.Object, "metadata")
	delete(live.Object, "status")
	text, err := yaml.Marshal(live.Object)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// addTo sets a field as another controller would. The value is JSON.
func addTo(manifest client.Object, pointer, value string) {
	GinkgoHelper()
	patch := client.RawPatch(types.JSONPatchType, fmt.Appendf(nil, `[{"op":"add","path":%q,"value":%s}]`, pointer, value))
	Expect(spoke.Patch(ctx, manifest.DeepCopyObject().(client.Object), patch, client.FieldOwner("other"))).To(Succeed())
}

func appliedBy(manager string, id workv1.ResourceIdentifier) workv1.ManifestConfigOption {
	config := strategy(id, workv1.UpdateStrategyTypeServerSideApply)
	config.UpdateStrategy.ServerSideApply = &workv1.ServerSideApplyConfig{Force: true, FieldManager: manager}
	return config
}

func resendUnder(work *workv1.ManifestWork, object client.Object, configs ...workv1.ManifestConfigOption) {
	GinkgoHelper()
	edit(hub, work, func() {
		work.Spec.Workload.Manifests = manifestsOf(object)
		work.Spec.ManifestConfigs = configs
	})
	awaitApplied(work)
}

var _ = Describe("A field that another controller has written", func() {
	const (
		theirs = "dGhlaXJz"
		hooks  = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %[1]s},
			webhooks: [{name: check.example.com, sideEffects: None, admissionReviewVersions: [v1],
			clientConfig: {service: {namespace: %[1]s, name: hook}, `
		definition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%[1]s.example.com},
			spec: {group: %[1]s.example.com, scope: Namespaced, names: {plural: widgets, kind: Widget},
			versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}],
			conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: %[1]s, name: hook}}}}}}`
	)
	var namespace string
	BeforeEach(func() { namespace = newNamespace(spoke) })

	DescribeTable("under Update", func(manifest, pointer, value string, stays bool) {
		object := objectOf(manifest, namespace)
		spec := workOf(object)
		// OCM may not delete every kind.
		spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
		work := awaitApplied(send(spec))
		DeferCleanup(func() error { return spoke.Delete(ctx, object) })
		awaitQuiet(work)
		addTo(object, pointer, `"`+value+`"`)
		resend(work, object, configMap(namespace, "nudge", "v1"))
		Expect(ContainSubstring(value).Match(inCluster(object))).To(Equal(stays))
	},
		Entry("is wiped from a CRD", definition, "/spec/conversion/webhook/clientConfig/service/path", "/theirs", false),
		Entry("stays if it is a webhook's caBundle", hooks+`}}]}`, "/webhooks/0/clientConfig/caBundle", theirs, true),
		Entry("is wiped by an empty caBundle", hooks+`caBundle: ""}}]}`, "/webhooks/0/clientConfig/caBundle", theirs, false),
		Entry("is wiped from the rest of a webhook", hooks+`}}]}`, "/webhooks/0/clientConfig/service/path", "/theirs", false),
		Entry("stays in a Service that has not changed",
			`{apiVersion: v1, kind: Service, metadata: {namespace: %s, name: web}, spec: {ports: [{port: 80}]}}`,
			"/spec/ports/0/name", "theirs", true),
		Entry("is wiped from a Service's selector",
			`{apiVersion: v1, kind: Service, metadata: {namespace: %s, name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`,
			"/spec/selector/app", "theirs", false),
		Entry("is wiped from a Secret",
			`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: web}, data: {ours: ""}}`, "/data/key", theirs, false),
	)

	It("stays in a CRD under ServerSideApply, where null removes a field that Update wrote", func() {
		object := objectOf(definition, namespace)
		Expect(unstructured.SetNestedStringSlice(object.Object, []string{"wid"}, "spec", "names", "shortNames")).To(Succeed())
		work := awaitApplied(send(workOf(object)))
		awaitQuiet(work)
		addTo(object, "/spec/conversion/webhook/clientConfig/service/path", `"/theirs"`)

		Expect(unstructured.SetNestedField(object.Object, nil, "spec", "names", "shortNames")).To(Succeed())
		resendUnder(work, object, appliedBy("work-agent",
			workv1.ResourceIdentifier{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions", Name: object.GetName()}))
		Expect(inCluster(object)).To(And(ContainSubstring("/theirs"), Not(ContainSubstring("shortNames"))))
	})

	Context("in a workload that Update wrote first", func() {
		const manifest = `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: web}, spec: {%s
			selector: {matchLabels: {app: web}},
			template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: %s}]}}}}`
		var id workv1.ResourceIdentifier
		var work *workv1.ManifestWork
		web := func(fields, container string) client.Object { return objectOf(manifest, namespace, fields, container) }
		BeforeEach(func() {
			id = workv1.ResourceIdentifier{Group: "apps", Resource: "deployments", Namespace: namespace, Name: "web"}
			work = awaitApplied(send(workOf(web("replicas: 2, minReadySeconds: 1,", "v1, env: [{name: OLD}]"))))
			awaitQuiet(work)
			addTo(web("", "v1"), "/spec/template/metadata/annotations", `{"restarted":"now"}`)
		})

		It("stays under ServerSideApply, as does one that the manifest has lost, unless that is sent as null", func() {
			resendUnder(work, web("", "v2"), appliedBy("work-agent", id))
			Expect(inCluster(web("", "v2"))).To(And(ContainSubstring("image: v2"), ContainSubstring("restarted: now"),
				ContainSubstring("replicas: 2"), ContainSubstring("name: OLD"), ContainSubstring("minReadySeconds")))

			resendUnder(work, web("minReadySeconds: null,", "v2"), appliedBy("work-agent", id))
			Expect(inCluster(web("", "v2"))).To(And(ContainSubstring("restarted: now"), Not(ContainSubstring("minReadySeconds"))))
		})

		It("goes with the next Update, and so does its size", func() {
			resendUnder(work, web("", "v2"))
			Expect(inCluster(web("", "v2"))).To(And(
				ContainSubstring("replicas: 1"), Not(ContainSubstring("restarted")), Not(ContainSubstring("name: OLD"))))
		})

		It("can be read under CreateOnly, and is there once a rule has the generation", func() {
			addTo(web("", "v1"), "/spec/replicas", "0")
			config := rule(id, "Counted", "false")
			config.UpdateStrategy = &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly}
			config.FeedbackRules = []workv1.FeedbackRule{
				{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{{Name: "size", Path: ".spec.replicas"}}},
			}
			resendUnder(work, web("", "v2"), config)
			Eventually(latest(hub, work)).Should(haveManifests(condition("Counted", "False", current(work))))
			Expect(latest(hub, work)()).To(HaveField("Status.ResourceStatus.Manifests",
				ConsistOf(HaveField("StatusFeedbacks.Values", ConsistOf(HaveField("Value.Integer", HaveValue(BeZero())))))))
		})

		It("keeps an applied size if the manifest drops it under another manager, and only then", func() {
			resendUnder(work, web("replicas: 3,", "v1"), appliedBy("work-agent", id))
			resendUnder(work, web("", "v1"), appliedBy("work-agent-unscaled", id))
			Expect(inCluster(web("", "v1"))).To(ContainSubstring("replicas: 3"))
			resendUnder(work, web("", "v1"), appliedBy("work-agent", id))
			Expect(inCluster(web("", "v1"))).To(ContainSubstring("replicas: 1"))
		})
	})
})
