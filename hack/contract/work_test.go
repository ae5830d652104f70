package contract_test

import (
	"slices"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var unknownKind = workv1.Manifest{RawExtension: runtime.RawExtension{
	Raw: []byte(`{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"w","namespace":"default"}}`),
}}

func configMap(namespace, name, value string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string]string{"key": value}}
}

func holding(value string) OmegaMatcher {
	return HaveField("Data", HaveKeyWithValue("key", value))
}

func ownedByWorks(n int) OmegaMatcher {
	return HaveField("OwnerReferences", And(HaveLen(n), Not(ContainElement(Not(HaveField("Kind", "AppliedManifestWork"))))))
}

func manifestsOf(objects ...client.Object) []workv1.Manifest {
	GinkgoHelper()
	manifests := make([]workv1.Manifest, len(objects))
	for i, object := range objects {
		kind, err := spoke.GroupVersionKindFor(object)
		Expect(err).NotTo(HaveOccurred())
		manifests[i].Object = object.DeepCopyObject()
		manifests[i].Object.GetObjectKind().SetGroupVersionKind(kind)
	}
	return manifests
}

func workOf(objects ...client.Object) workv1.ManifestWorkSpec {
	return workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: manifestsOf(objects...)}}
}

func configMaps(namespace, name string) workv1.ResourceIdentifier {
	return workv1.ResourceIdentifier{Resource: "configmaps", Namespace: namespace, Name: name}
}

func strategy(id workv1.ResourceIdentifier, strategyType workv1.UpdateStrategyType) workv1.ManifestConfigOption {
	return workv1.ManifestConfigOption{ResourceIdentifier: id, UpdateStrategy: &workv1.UpdateStrategy{Type: strategyType}}
}

func send(spec workv1.ManifestWorkSpec, configs ...workv1.ManifestConfigOption) *workv1.ManifestWork {
	GinkgoHelper()
	spec.ManifestConfigs = configs
	return create(hub, &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: "cluster1", GenerateName: "work-"}, Spec: spec})
}

func current(work *workv1.ManifestWork) OmegaMatcher {
	return HaveField("ObservedGeneration", work.Generation)
}

func awaitApplied(work *workv1.ManifestWork) *workv1.ManifestWork {
	GinkgoHelper()
	Eventually(latest(hub, work)).Should(haveCondition(workv1.WorkApplied, "True", current(work)))
	return work
}

// awaitQuiet waits until the agent has stopped writing to the work, and so has nothing queued for it.
func awaitQuiet(work *workv1.ManifestWork) {
	GinkgoHelper()
	var version string
	Eventually(func(g Gomega) {
		fresh, err := latest(hub, work)()
		g.Expect(err).NotTo(HaveOccurred())
		previous := version
		version = fresh.ResourceVersion
		g.Expect(version).To(Equal(previous))
	}).MustPassRepeatedly(8).Should(Succeed())
}

func resend(work *workv1.ManifestWork, objects ...client.Object) {
	GinkgoHelper()
	edit(hub, work, func() { work.Spec.Workload.Manifests = manifestsOf(objects...) })
	awaitApplied(work)
}

func relabel(work *workv1.ManifestWork) {
	GinkgoHelper()
	edit(hub, work, func() { work.Labels = map[string]string{"nudge": rand.String(8)} })
}

// haveManifests matches the conditions of each manifest in turn.
func haveManifests(conditions ...OmegaMatcher) OmegaMatcher {
	each := make([]OmegaMatcher, len(conditions))
	for i, matcher := range conditions {
		each[i] = And(HaveField("ResourceMeta.Ordinal", int32(i)), HaveField("Conditions", matcher))
	}
	return HaveField("Status.ResourceStatus.Manifests", HaveExactElements(each))
}

var _ = Describe("Applying a ManifestWork", func() {
	var namespace string
	BeforeEach(func() { namespace = newNamespace(spoke) })

	It("reports Applied and Available, which does not mean healthy", func() {
		fresh := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace + "-new"}}
		web := deployment(fresh.Name, "web", 1)
		config := configMap(fresh.Name, "config", "v1")
		web.Spec.Template.Spec = podSpec("web:broken")
		work := awaitApplied(send(workOf(web, config, fresh)))
		fine := And(condition(workv1.ManifestApplied, "True", current(work)), condition(workv1.ManifestAvailable, "True"))
		Eventually(latest(hub, work)).Should(And(
			HaveField("Finalizers", ConsistOf(workv1.ManifestWorkFinalizer)),
			haveCondition(workv1.WorkAvailable, "True", current(work)),
			haveManifests(fine, fine, fine),
		))
		Expect(latest(spoke, web)()).To(And(ownedByWorks(1), HaveField("ManagedFields", ContainElement(HaveField("Manager", "work-agent")))))
	})

	It("applies an earlier kind first, wherever it stands in the list", func() {
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "account"}}
		config := configMap(namespace, "config", "v1")
		unranked := &networkingv1.Ingress{
			ObjectMeta: config.ObjectMeta,
			Spec:       networkingv1.IngressSpec{Rules: []networkingv1.IngressRule{{Host: "example.com"}}},
		}
		awaitApplied(send(workOf(unranked, config, account)))

		// One etcd numbers the writes to every kind, and nothing else writes to these objects.
		var versions []int
		for _, object := range []client.Object{account, config, unranked} {
			Expect(spoke.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
			version, err := strconv.Atoi(object.GetResourceVersion())
			Expect(err).NotTo(HaveOccurred())
			versions = append(versions, version)
		}
		Expect(slices.IsSorted(versions)).To(BeTrue(), "resource versions: %v", versions)
	})

	It("carries on after a failure, and has only the rights that are aggregated to it", func() {
		class := &networkingv1.IngressClass{
			ObjectMeta: metav1.ObjectMeta{Name: namespace},
			Spec:       networkingv1.IngressClassSpec{Controller: "example.com/c"},
		}
		invalid := configMap(namespace, "Not_A_Name", "v1")
		valid := configMap(namespace, "valid", "v1")
		work := send(workOf(invalid, valid, class))
		Eventually(latest(hub, work)).Should(And(haveCondition(workv1.WorkApplied, "False", current(work)), haveManifests(
			condition(workv1.ManifestApplied, "False"),
			condition(workv1.ManifestApplied, "True"),
			condition(workv1.ManifestApplied, "False", HaveField("Message", ContainSubstring("forbidden"))),
		)))
		Expect(latest(spoke, valid)()).To(holding("v1"))

		Expect(spoke.Create(ctx, &rbacv1.ClusterRole{
			ObjectMeta: metav1.ObjectMeta{Name: namespace, Labels: map[string]string{"open-cluster-management.io/aggregate-to-work": "true"}},
			Rules: []rbacv1.PolicyRule{
				{APIGroups: []string{networkingv1.GroupName}, Resources: []string{"ingressclasses"}, Verbs: []string{"*"}},
			},
		})).To(Succeed())
		resend(work, valid, class)
	})

	It("under Update replaces the spec, merges labels and annotations, and keeps finalizers and status", func() {
		want := deployment(namespace, "web", 1)
		want.Annotations = map[string]string{"dropped": "1"}
		work := awaitApplied(send(workOf(want)))
		live := deployment(namespace, "web", 0)
		Eventually(latest(spoke, live)).Should(HaveField("Status.ReadyReplicas", int32(1)))
		edit(spoke, live, func() {
			live.Labels = map[string]string{"foreign": "1"}
			live.Finalizers = []string{"example.com/foreign"}
			live.Spec.MinReadySeconds = 1
		})
		DeferCleanup(func() { edit(spoke, live, func() { live.Finalizers = nil }) })

		want.Labels = map[string]string{"ours": "1"}
		want.Annotations = nil
		resend(work, want)
		Expect(latest(spoke, live)()).To(And(
			HaveField("Spec.MinReadySeconds", BeZero()),
			HaveField("Labels", map[string]string{"foreign": "1", "ours": "1"}),
			HaveField("Annotations", HaveKey("dropped")),
			HaveField("Finalizers", ConsistOf("example.com/foreign")),
			HaveField("Status.ReadyReplicas", int32(1)),
		))
	})

	It("cannot remove a label or annotation, because the hub refuses a key with a trailing dash", func() {
		labelled := configMap(namespace, "a", "v1")
		annotated := configMap(namespace, "b", "v1")
		labelled.Labels = map[string]string{"old-": ""}
		annotated.Annotations = map[string]string{"old-": ""}
		for _, object := range []client.Object{labelled, annotated} {
			work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: "cluster1", Name: namespace}, Spec: workOf(object)}
			Expect(hub.Create(ctx, work)).To(MatchError(ContainSubstring(`Invalid value: "old-"`)))
		}
	})

	It("happens again when the work's labels change, but not its annotations", func() {
		config := configMap(namespace, "config", "v1")
		work := awaitApplied(send(workOf(config)))
		awaitQuiet(work)
		edit(spoke, config, func() { config.Data["key"] = "drift" })
		edit(hub, work, func() { work.Annotations = map[string]string{"note": "1"} })
		Consistently(latest(spoke, config)).Should(holding("drift"))
		relabel(work)
		Eventually(latest(spoke, config)).Should(holding("v1"))
	})

	It("under CreateOnly adopts an object as it is, and re-creates it", func() {
		live := create(spoke, configMap(namespace, "config", "theirs"))
		createOnly := strategy(configMaps(namespace, "config"), workv1.UpdateStrategyTypeCreateOnly)
		work := awaitApplied(send(workOf(configMap(namespace, "config", "v1")), createOnly))
		resend(work, configMap(namespace, "config", "v2"))
		Expect(latest(spoke, live)()).To(And(holding("theirs"), ownedByWorks(1)))

		Expect(spoke.Delete(ctx, live)).To(Succeed())
		relabel(work)
		Eventually(latest(spoke, live)).Should(And(holding("v2"), ownedByWorks(1)))
	})

	It("under ServerSideApply shares an object, and takes a field only by force", func() {
		live := configMap(namespace, "config", "theirs")
		live.Data["other"] = "kept"
		create(spoke, live)
		serverSide := strategy(configMaps(namespace, "config"), workv1.UpdateStrategyTypeServerSideApply)
		work := send(workOf(configMap(namespace, "config", "v1")), serverSide)
		conflict := HaveField("Message", ContainSubstring("conflict"))
		Eventually(latest(hub, work)).Should(haveManifests(condition(workv1.ManifestApplied, "False", conflict)))

		edit(hub, work, func() {
			work.Spec.ManifestConfigs[0].UpdateStrategy.ServerSideApply = &workv1.ServerSideApplyConfig{Force: true}
		})
		awaitApplied(work)
		Expect(latest(spoke, live)()).To(And(ownedByWorks(1), HaveField("Data", map[string]string{"key": "v1", "other": "kept"})))
	})

	It("under ReadOnly writes nothing, and is Applied even if the object is missing", func() {
		there := create(spoke, configMap(namespace, "there", "theirs"))
		missing := configMap(namespace, "missing", "v1")
		readOnly := strategy(configMaps("*", "*"), workv1.UpdateStrategyTypeReadOnly)
		work := awaitApplied(send(workOf(configMap(namespace, "there", "v1"), missing), readOnly))
		Eventually(latest(hub, work)).Should(And(haveCondition(workv1.WorkAvailable, "False"),
			haveManifests(condition(workv1.ManifestAvailable, "True"), condition(workv1.ManifestAvailable, "False"))))
		Expect(latest(spoke, there)()).To(And(holding("theirs"), ownedByWorks(0)))
	})

	It("takes the strategy from the first matching config that has one", func() {
		frozen := configMap(namespace, "frozen-1", "v1")
		other := configMap(namespace, "other", "v1")
		work := awaitApplied(send(workOf(frozen, other),
			rule(configMaps(namespace, "frozen-1"), "Any", "true"),
			strategy(configMaps("contract-*", "frozen-*"), workv1.UpdateStrategyTypeCreateOnly),
			strategy(configMaps(namespace, "frozen-1"), workv1.UpdateStrategyTypeUpdate)))
		resend(work, configMap(namespace, "frozen-1", "v2"), configMap(namespace, "other", "v2"))
		Expect(latest(spoke, frozen)()).To(holding("v1"))
		Expect(latest(spoke, other)()).To(holding("v2"))
	})

	It("is refused by the stand-in if it has an executor", func() {
		skipWithRealOCM()
		spec := workOf(configMap(namespace, "config", "v1"))
		spec.Executor = &workv1.ManifestWorkExecutor{Subject: workv1.ManifestWorkExecutorSubject{
			Type:           workv1.ExecutorSubjectTypeServiceAccount,
			ServiceAccount: &workv1.ManifestWorkSubjectServiceAccount{Namespace: namespace, Name: "default"},
		}}
		namesTheWayOut := HaveField("Message", ContainSubstring("OCM_BIN"))
		Eventually(latest(hub, send(spec))).Should(haveManifests(condition(workv1.ManifestApplied, "False", namesTheWayOut)))
	})
})
