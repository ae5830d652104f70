package controller_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func needsSecret(field, name string) OmegaMatcher {
	return And(MatchError(apierrors.IsForbidden, "IsForbidden"), MatchError(ContainSubstring(field+" names the Secret "+name+",")))
}

// patching returns a try of a merge patch, which is given as YAML.
func (h *hub) patching(c client.Client, object client.Object, patch string) func() error {
	raw, err := yaml.YAMLToJSON([]byte(patch))
	h.Expect(err).NotTo(HaveOccurred())
	return func() error {
		return c.Patch(h.ctx, object.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, raw), client.DryRunAll)
	}
}

func TestAReferenceToASecretNeedsTheRightToReadIt(t *testing.T) {
	h := idleHub(t)
	author := h.grant("author", "create", "fleetwave.io", "*")
	h.grant("author", "get", "", "secrets", "mine")
	for field, content := range map[string]string{
		"source.secretRef": `source: {oci: {url: "oci://example.com/a:v1"}, secretRef: {name: %s}}`,
		"source.helm.valuesFrom": `source: {helm: {chart: "oci://example.com/a", version: 1.0.0,
			valuesFrom: [{kind: ConfigMap, name: theirs}, {kind: Secret, name: %s}]}}`,
		"manifestsFrom": `manifestsFrom: [{kind: ConfigMap, name: theirs}, {kind: Secret, name: %s, as: {name: mine}}]`,
	} {
		rollout := func(secret string) func() error {
			return h.trying(author, h.object("FleetRollout", emptyTemplate, fmt.Sprintf(content, secret)))
		}
		revision := func(secret string) func() error {
			return h.trying(author, h.object("FleetRevision", "spec: {", "spec: {references: {specHash: a, "+fmt.Sprintf(content, secret)+"}, "))
		}
		h.Eventually(rollout("theirs")).Should(needsSecret("spec."+field, "theirs"))
		h.Eventually(rollout("mine")).Should(Succeed())
		h.Expect(revision("theirs")()).To(needsSecret("spec.references."+field, "theirs"))
		h.Expect(revision("mine")()).To(Succeed())
	}
	h.Expect(h.trying(author, h.object("FleetRollout", emptyTemplate, copiedConfig))()).To(Succeed())
}

// naming returns a rollout with those Secrets as its login, then its 16 files of values, and then its manifests.
func naming(secrets []string) *v1alpha1.FleetRollout {
	rollout := plain("v1")
	helm := &v1alpha1.HelmSource{Chart: "oci://example.com/shop", Version: "1.0.0"}
	rollout.Spec.Source = &v1alpha1.Source{Helm: helm, SecretRef: &v1alpha1.SourceLogin{Name: secrets[0]}}
	for _, name := range secrets[1:17] {
		helm.ValuesFrom = append(helm.ValuesFrom, v1alpha1.ValuesReference{Kind: v1alpha1.SecretKind, Name: name})
	}
	for _, name := range secrets[17:] {
		rollout.Spec.ManifestsFrom = append(rollout.Spec.ManifestsFrom, v1alpha1.ManifestReference{Kind: v1alpha1.SecretKind, Name: name})
	}
	return rollout
}

func TestNoNumberOfReferencesGetsASecretPastAdmission(t *testing.T) {
	const byName, most = 20, 1 + 16 + 64
	h := idleHub(t)
	var secrets []string
	for i := range most {
		secrets = append(secrets, fmt.Sprintf("s%0252d", i))
	}
	h.grant("narrow", "create", "fleetwave.io", "fleetrollouts")
	narrow := h.grant("narrow", "get", "", "secrets", secrets...)
	h.grant("wide", "create", "fleetwave.io", "fleetrollouts")
	wide := h.grant("wide", "get", "", "secrets")

	for _, count := range []int{byName + 1, most} {
		h.Eventually(h.trying(narrow, naming(secrets[:count]))).Should(MatchError(ContainSubstring("the right to get every Secret")))
	}
	h.Eventually(h.trying(wide, naming(secrets))).Should(Succeed())
	h.Eventually(h.trying(narrow, naming(secrets[:byName]))).Should(Succeed())
	for i := range byName {
		mixed := slices.Clone(secrets[:byName])
		mixed[i] = "theirs"
		h.Expect(h.trying(narrow, naming(mixed))()).To(needsSecret("", "theirs"), "reference %d", i)
	}
}

func TestOnlyAChangeThatCanMoveASecretNeedsTheRightToReadIt(t *testing.T) {
	h := idleHub(t)
	author := h.as("author").client
	rollout := h.object("FleetRollout", emptyTemplate, chartSource+", targetNamespace: shop")
	h.create(rollout)
	for _, spec := range []string{
		`source: {helm: {chart: "oci://other.example.com/shop"}}`, `source: {insecure: true}`, copiedConfig, `overrides: [{helmValues: {a: 2}}]`,
		`targetNamespace: other`, `targetNamespace: null`, `placementRefs: [{name: other}]`, `releases: null`, `releaseDefaults: {}`,
		`manifestWorkTemplate: {workload: {manifests: [` + account + `]}}`,
		`manifestWorkTemplate: {manifestConfigs: [{resourceIdentifier: {resource: secrets, name: a}}]}`,
	} {
		h.Eventually(h.patching(author, rollout, "spec: {"+spec+"}")).Should(needsSecret("spec.source.secretRef", "login"), spec)
	}
	for _, patch := range []string{
		`spec: {paused: true}`, `spec: {deletionProtection: true}`, `spec: {cascadeDeletionPolicy: Background}`,
		`spec: {onFailure: Rollback, onNewRevision: Queue, revisionHistoryLimit: 3}`,
		`spec: {manifestWorkTemplate: {workload: {}, deleteOption: {propagationPolicy: Orphan}}}`,
		`metadata: {finalizers: [example.com/hold], annotations: {a: b}, labels: {a: b}}`,
		`spec: {source: {secretRef: null, helm: {valuesFrom: null}}}`,
	} {
		h.Expect(h.patching(author, rollout, patch)()).To(Succeed(), patch)
	}
	h.Expect(author.Delete(h.ctx, rollout)).To(Succeed())
}

func TestOnlyWhoMayStoreARevisionWritesItsContent(t *testing.T) {
	h := idleHub(t)
	refused := MatchError(ContainSubstring("needs the right to create FleetRevisions"))
	tenant := h.grant("tenant", "*", "", "secrets")
	own := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: "own"}}
	content := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "content", Labels: h.Labels()}, Type: v1alpha1.StoredContentType, Data: map[string][]byte{"a": {1}},
	}
	content.Labels[v1alpha1.StoredContentLabel] = "abc"
	h.Eventually(h.trying(tenant, content)).Should(refused)
	h.Expect(tenant.Create(h.ctx, own)).To(Succeed())
	h.Expect(h.patching(tenant, own, `data: {a: Ag==}`)()).To(Succeed())
	h.Expect(h.patching(tenant, own, `metadata: {labels: {`+v1alpha1.StoredContentLabel+`: abc}}`)()).To(refused)

	h.grant("restorer", "create", "", "secrets")
	restorer := h.grant("restorer", "create", "fleetwave.io", "fleetrevisions")
	h.Eventually(func() error { return restorer.Create(h.ctx, content) }).Should(Succeed())
	for label := range content.Labels {
		h.Expect(h.patching(tenant, content, `metadata: {labels: {`+label+`: other}}`)()).To(refused, label)
	}
	h.Expect(h.patching(tenant, content, `metadata: {labels: null}`)()).To(refused)
	h.Expect(h.patching(tenant, content, `data: {a: Ag==}`)()).To(refused)
	h.Expect(h.patching(tenant, content, `metadata: {finalizers: [example.com/hold], labels: {team: a}}`)()).To(Succeed())
}

func TestNoRoleForPeopleShowsASecretOrAWork(t *testing.T) {
	h := idleHub(t)
	for _, role := range []string{"viewer", "approver", "operator", "on-call", "author", "cluster-viewer"} {
		rules := &rbacv1.ClusterRole{}
		h.Expect(admin.Get(h.ctx, client.ObjectKey{Name: "fleetwave-" + role}, rules)).To(Succeed())
		h.Expect(rules.Rules).To(HaveEach(HaveField("Resources", Not(ContainElement(BeElementOf("secrets", "manifestworks", "*"))))), role)
	}
}
