package long_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

func manifestFrom(format string, args ...any) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal(fmt.Appendf(nil, format, args...), object)).To(Succeed())
	return object
}

// addWitness gives an app a ConfigMap, and returns a function that has OCM apply the whole work again. OCM mends the ConfigMap
// before it comes to some kinds, so only a second pass shows that the first is over.
func addWitness(a *app.App) (resync func()) {
	a.Add(&corev1.ConfigMap{ObjectMeta: a.Within("witness"), Data: map[string]string{"state": "applied"}})
	spoke := a.On(cluster1).Client()
	witness := handle.Of[corev1.ConfigMap](spoke, a.Name, "witness")
	return func() {
		GinkgoHelper()
		for range 2 {
			witness.Edit(spoke, func(c *corev1.ConfigMap) { c.Data["state"] = "edited" })
			a.Resync()
			Eventually(witness).Should(HaveField("Data", HaveKeyWithValue("state", "applied")))
		}
	}
}

func writtenByUpdate(group, resource string) workv1.ManifestConfigOption {
	return workv1.ManifestConfigOption{
		ResourceIdentifier: workv1.ResourceIdentifier{Group: group, Resource: resource, Namespace: "*", Name: "*"},
		UpdateStrategy:     &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeUpdate},
	}
}

// reload restarts the pods in both of the ways that reloaders have, and returns a matcher for a template that still says so.
func reload(web site.Site) OmegaMatcher {
	GinkgoHelper()
	hash := rand.String(8)
	web.Excuse()
	web.Deployment().Edit(client.WithFieldOwner(web.Client(), "reloader"), func(d *appsv1.Deployment) {
		metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "example.com/reloaded", hash)
		main := &d.Spec.Template.Spec.Containers[0]
		main.Env = append(main.Env, corev1.EnvVar{Name: "RELOADED", Value: hash})
	})
	Expect(web.Kubectl("rollout", "status", "deployment/web")).To(ContainSubstring("successfully rolled out"))
	return HaveField("Spec.Template", And(HaveField("Annotations", HaveKeyWithValue("example.com/reloaded", hash)),
		HaveField("Spec.Containers", ConsistOf(HaveField("Env", ContainElement(HaveField("Value", hash)))))))
}

var _ = Describe("What another controller has written", Label("day-two"), func() {
	// The APIService has no server. While it exists discovery is incomplete, which holds up the deletion of other specs' namespaces.
	It("stays if it is a caBundle, in objects that Update wrote first", Serial, func() {
		a := app.New(cluster1)
		a.Spec.Releases = nil
		a.Drop(a.Web)
		resync := addWitness(a)
		definition := manifestFrom(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
			metadata: {name: widgets.%[1]s.example.com}, spec: {group: %[1]s.example.com, scope: Cluster,
			names: {plural: widgets, kind: Widget, shortNames: [wid]},
			versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}],
			conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: %[1]s, name: hook}}}}}}`,
			a.Name)
		api := manifestFrom(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.api.%[1]s.example.com},
			spec: {group: api.%[1]s.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1,
			service: {namespace: %[1]s, name: api, port: 8443}}}`, a.Name)
		hooks := manifestFrom(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: %[1]s},
			webhooks: [{name: mend.example.com, sideEffects: None, admissionReviewVersions: [v1],
			clientConfig: {caBundle: Cg==, service: {namespace: %[1]s, name: hook}}}]}`, a.Name)
		a.Add(definition, api, hooks)
		spoke := a.On(cluster1).Client()
		bed.Create(spoke, manifestFrom(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
			metadata: {name: %s, labels: {open-cluster-management.io/aggregate-to-work: "true"}},
			rules: [{apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: ["*"]}]}`, a.Name))
		a.Spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
		a.Spec.ManifestWorkTemplate.ManifestConfigs = []workv1.ManifestConfigOption{
			writtenByUpdate("apiextensions.k8s.io", "customresourcedefinitions"), writtenByUpdate("apiregistration.k8s.io", "apiservices"),
		}
		DeferCleanup(func() {
			for _, object := range []client.Object{definition, api, hooks} {
				Expect(client.IgnoreNotFound(spoke.Delete(ctx, object))).To(Succeed())
			}
		})
		a.Install()
		resync()

		server := httptest.NewTLSServer(http.NotFoundHandler())
		server.Close()
		bundle := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
		places := map[*unstructured.Unstructured]string{
			definition: "/spec/conversion/webhook/clientConfig", api: "/spec", hooks: "/webhooks/0/clientConfig",
		}
		for object, place := range places {
			bed.Kubectl(cluster1, "patch", object.GetKind(), object.GetName(), "--type=json", "--field-manager=injector",
				fmt.Sprintf(`--patch=[{"op":"add","path":"%s/caBundle","value":%q}]`, place, bundle))
		}
		live := func(object *unstructured.Unstructured) *unstructured.Unstructured {
			object = object.DeepCopy()
			Expect(spoke.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
			return object
		}
		expectBundles := func() {
			GinkgoHelper()
			resync()
			for object := range places {
				Expect(live(object).MarshalJSON()).To(ContainSubstring(bundle), object.GetKind())
			}
		}
		names := func(matcher OmegaMatcher) OmegaMatcher {
			return HaveKeyWithValue("spec", HaveKeyWithValue("names", matcher))
		}

		By("changing a field and losing one")
		a.Spec.ManifestWorkTemplate.ManifestConfigs = nil
		unstructured.RemoveNestedField(definition.Object, "spec", "names", "shortNames")
		unstructured.RemoveNestedField(api.Object, "spec", "service", "port")
		Expect(unstructured.SetNestedField(api.Object, int64(2), "spec", "versionPriority")).To(Succeed())
		Expect(a.Plan(0)).To(ContainSubstring("an injected caBundle"))
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		expectBundles()
		Expect(live(definition).Object).To(names(Not(HaveKey("shortNames"))))
		Expect(live(api).Object["spec"]).To(And(
			HaveKeyWithValue("versionPriority", int64(2)), HaveKeyWithValue("service", HaveKeyWithValue("port", int64(443)))))

		By("adding a field, and going back")
		Expect(unstructured.SetNestedStringSlice(definition.Object, []string{"toys"}, "spec", "names", "categories")).To(Succeed())
		a.Add(&corev1.ConfigMap{ObjectMeta: a.Within("Not_A_Name")})
		a.Apply()
		Eventually(func() map[string]any { return live(definition).Object }).Should(names(HaveKey("categories")))
		bed.CLI(0, "hub", "", "abort", a.Name)
		Eventually(a.Rollout).Should(be.Stalled("RolledBack"))
		expectBundles()
		Expect(live(definition).Object).To(names(Not(HaveKey("categories"))))
	})

	It("stays in a workload that OCM writes, which can still lose a variable that Update wrote", func() {
		a := app.New(cluster1)
		web := a.On(cluster1)
		a.Spec.Releases = nil
		a.Spec.ManifestWorkTemplate.ManifestConfigs = []workv1.ManifestConfigOption{writtenByUpdate("apps", "deployments")}
		a.Web.Spec.Replicas = new(int32(2))
		a.Web.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "OLD"}}
		a.Add(web.Autoscaler(1))
		resync := addWitness(a)
		a.Install()
		a.Spec.ManifestWorkTemplate.ManifestConfigs = nil
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Ready("revision 2"))

		web.Scale(3)
		Eventually(web.Running).Should(Equal(pods{v2: 3}))
		reloaded := reload(web)
		resync()
		a.Web.Spec.MinReadySeconds = 1
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 3"))
		Expect(web.Deployment()()).To(And(reloaded, HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(3)))))
		Expect(web.History().Created(v2)).To(Equal(6))

		a.Web.Spec.MinReadySeconds = 0
		a.Web.Spec.Template.Spec.Containers[0].Env = nil
		a.Submit(v3)
		Eventually(a.Rollout).Should(be.Ready("revision 4"))
		resync()
		Expect(web.Deployment()()).To(HaveField("Spec", And(HaveField("MinReadySeconds", BeZero()),
			HaveField("Replicas", HaveValue(BeEquivalentTo(3))), HaveField("Template.Spec.Containers", ConsistOf(HaveField("Env", BeEmpty()))))))
		Expect(web.History().Created(v3)).To(Equal(3))
	})

	It("restarts each pod of a released workload once, while drift is undone with an Event", func() {
		a := app.New(cluster1)
		a.Web.Spec.Replicas = new(int32(3))
		a.Web.Spec.Template.Annotations = map[string]string{"example.com/old": "dropped later"}
		// The agent watches for a dip only where there is a soak.
		a.Progressive().MinSuccessTime = metav1.Duration{Duration: time.Second}
		web := a.Install().On(cluster1)
		release := a.BatchRelease(cluster1, 0)
		since := release.Now().Status.AvailableSince

		reloaded := reload(web)
		a.Web.Spec.RevisionHistoryLimit = new(int32(5))
		Expect(release()).To(And(be.Ready(), HaveField("Status.Drift", BeNil()), HaveField("Status.AvailableSince", Equal(since))))
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		Expect(web.History().Created(v1)).To(Equal(6))

		By("releasing new pods, which a restart may not disturb")
		a.Web.Spec.Template.Annotations = nil
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(web.Running).Should(Equal(pods{v1: 2, v2: 1}))
		Expect(web.Kubectl("set", "env", "deployment/web", "STAKATER_DB_SECRET=1")).Error().To(MatchError(be.Saying("is releasing this")))
		sample.HoldAt(a.Release(), 0)
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 3"))
		Expect(web.History().Created(v2)).To(Equal(3))
		Expect(web.Deployment()()).To(And(reloaded, HaveField("Spec.Template.Annotations", HaveLen(1))))

		By("editing it by hand")
		web.Deployment().Edit(web.Client(), func(d *appsv1.Deployment) { d.Spec.MinReadySeconds = 3 })
		Eventually(func() (string, error) { return web.Kubectl("get", "events", "--field-selector=reason=DriftUndone") }).Should(
			ContainSubstring("spec.minReadySeconds"))
		Expect(web.Deployment()()).To(And(reloaded, HaveField("Spec.MinReadySeconds", BeZero())))
	})

	It("stays in a StatefulSet, whose template a release rewrites for each batch", func() {
		s := solo.NewOf(kinds.StatefulSets)
		s.Web.Spec.Replicas = new(int32(3))
		s.Install().Excuse()
		Expect(s.Kubectl("set", "env", "statefulset/web", "STAKATER_DB_SECRET=1")).To(ContainSubstring("updated"))
		Eventually(func() int { return s.History().Created(v1) }).Should(Equal(6))
		Eventually(s.Running).Should(Equal(pods{v1: 3}))

		s.Submit(v2)
		Eventually(s.Status).Should(be.Ready())
		Expect(s.History().Created(v1)).To(Equal(6))
		Expect(s.History().Created(v2)).To(Equal(3))
		Expect(s.LivePods()).To(HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Env", HaveLen(1))))))
	})
})
