package cli_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
	"github.com/fleetwave/fleetwave/hub/internal/source/remote"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
	stored "github.com/fleetwave/fleetwave/hub/internal/source/store"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/pkg/condition"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// shopChart puts its token wherever a chart might.
var shopChart = map[string]string{
	"values.yaml": "replicas: 3\ntoken: none\nworker: false\n",
	"templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {checksum/token: {{ .Values.token | sha256sum | quote }}}
    spec:
      containers:
      - name: web
        image: example.com/web:{{ .Chart.Version }}
        args: [{{ printf "--token=%s" .Values.token | quote }}, {{ .Values.token | b64enc | quote }}]
`,
	"templates/worker.yaml": `{{ if .Values.worker }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  replicas: 7
  selector: {matchLabels: {app: worker}}
  template: {metadata: {labels: {app: worker}}, spec: {containers: [{name: worker, image: example.com/worker:v1}]}}
{{ end }}`,
	"templates/keys.yaml": `apiVersion: v1
kind: Secret
metadata: {name: keys}
data: {token: {{ .Values.token | b64enc | quote }}, password: {{ randAlphaNum 20 | b64enc | quote }}}
`,
	"templates/probe.yaml": `{apiVersion: v1, kind: Pod, metadata: {name: probe, annotations: {helm.sh/hook: test}}}`,
}

func serveShop(t *testing.T) *fixture.Charts {
	charts := fixture.ServeCharts(t)
	charts.Publish("1.0.0", shopChart)
	charts.Publish("1.1.0", shopChart)
	return charts
}

// sourceShell has a hub with the clusters a and b, of which b is small. The test plays its controller.
type sourceShell struct {
	*shell
	charts *fixture.Charts
}

func newSourceShell(t *testing.T) sourceShell {
	objects := slices.Concat(
		fixture.Placement("prod", []string{"a", "b"}), fixture.Cluster("a", nil), fixture.Cluster("b", map[string]string{"size": "small"}))
	return sourceShell{shell: newShell(t, objects...), charts: serveShop(t)}
}

// shop returns the rollout apps/store, with further fields of its helm source and of its spec.
func (s sourceShell) shop(version, helm, spec string) string {
	return fmt.Sprintf(`apiVersion: fleetwave.io/v1alpha1
kind: FleetRollout
metadata: {name: store, namespace: apps}
spec:
  targetNamespace: shop
  placementRefs: [{name: prod}]
  releaseDefaults: {rolloutPlan: {rolloutBatches: [{replicas: 1, pause: 1m}, {}]}}
  source: {helm: {repository: %q, chart: shop, version: %s, %s}}
  %s
`, s.charts.URL, version, helm, spec)
}

func secretYAML(name, key, value string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, metadata: {namespace: apps, name: %s}, stringData: {%s: %q}}\n", name, key, value)
}

func (s sourceShell) putSecret(name, key, value string) {
	secret := &corev1.Secret{Type: corev1.SecretTypeOpaque, Data: map[string][]byte{key: []byte(value)}}
	secret.Namespace, secret.Name = "apps", name
	s.Expect(client.IgnoreNotFound(s.hub.Delete(s.t.Context(), secret))).To(Succeed())
	s.Expect(s.hub.Create(s.t.Context(), secret)).To(Succeed())
}

// change edits the rollout on the hub, and creates it if need be.
func (s sourceShell) change(edit func(*v1alpha1.FleetRollout)) {
	ctx, rollout := s.t.Context(), fixture.Rollout()
	if apierrors.IsNotFound(s.hub.Get(ctx, client.ObjectKeyFromObject(rollout), rollout)) {
		s.Expect(s.hub.Create(ctx, rollout)).To(Succeed())
	}
	edit(rollout)
	s.Expect(s.hub.Update(ctx, rollout)).To(Succeed())
}

// specOf has the defaults that the API server gives.
func (s sourceShell) specOf(text string) v1alpha1.FleetRolloutSpec {
	typed, err := input.Typed(document.Document{Unstructured: fixture.Decode[*unstructured.Unstructured](text)})
	s.Expect(err).NotTo(HaveOccurred())
	return typed.(*v1alpha1.FleetRollout).Spec
}

// release applies a spec, and leaves the hub as it is once the fleet has completed it.
func (s sourceShell) release(text string) {
	s.change(func(rollout *v1alpha1.FleetRollout) {
		rollout.Spec = s.specOf(text)
		made, source := s.store(rollout)
		status := &rollout.Status
		status.Revision, status.RevisionName, status.SpecRevisionName = made.Spec.Revision, made.Name, made.Name
		status.Attempt = v1alpha1.Attempt{Number: made.Spec.Revision, ID: fmt.Sprint("attempt", made.Spec.Revision)}
		status.Outcome, status.Completed, status.Source = v1alpha1.OutcomeCompleted, new(status.RevisionAttempt), source
		status.Summary = v1alpha1.ClusterCounts{Total: 2, Succeeded: 2}
		status.Stages = []v1alpha1.StageStatus{{
			Name: "prod", Summary: status.Summary,
			ClusterStates: clusterstates.Format([]v1alpha1.ClusterState{v1alpha1.ClusterSucceeded, v1alpha1.ClusterSucceeded}),
		}}
		condition.Set(&status.Conditions, 0, v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "2 of 2 clusters succeeded")
	})
}

func (s sourceShell) store(rollout *v1alpha1.FleetRollout) (*v1alpha1.FleetRevision, *v1alpha1.SourceStatus) {
	ctx, guard := s.t.Context(), &gate.Guard{}
	var clusters clusterv1.ManagedClusterList
	bundles, errBundles := stored.Load(ctx, s.hub, rollout)
	revisions, errRevisions := view.Revisions(ctx, s.hub, rollout)
	config, errConfig := resolve.ReadConfig(ctx, s.hub, rollout)
	overrides, errOverrides := render.ParseOverrides(rollout.Spec.Overrides, rollout.Spec.Source)
	s.Expect(errors.Join(errBundles, errRevisions, errConfig, errOverrides, guard.Set("127.0.0.0/8"))).To(Succeed())
	s.Expect(s.hub.List(ctx, &clusters)).To(Succeed())

	resolver := resolve.Resolver{Hub: s.hub, Fetcher: remote.Fetcher{Guard: guard}, Builder: build.Builder{}}
	fleet := resolve.ClustersOf(overrides, []*clusterv1.ManagedCluster{&clusters.Items[0], &clusters.Items[1]})
	result, err := resolver.Resolve(ctx, resolve.History{Rollout: rollout, Bundles: bundles}, config, fleet)
	s.Expect(err).NotTo(HaveOccurred())
	b := result.Bundle
	made, _, errMade := revision.Resolved(rollout, b)
	secrets, errSecrets := stored.Secrets(rollout.Reference(), b, result.Chart)
	s.Expect(errors.Join(errMade, errSecrets)).To(Succeed())
	made.Spec.Revision = int64(len(revisions) + 1)
	s.Expect(s.hub.Create(ctx, made)).To(Succeed())
	for _, secret := range secrets {
		s.Expect(s.hub.Create(ctx, secret)).To(Succeed())
	}
	return made, &v1alpha1.SourceStatus{
		State: v1alpha1.SourceResolved, SpecHash: b.SpecHash, Digest: b.Digest, Generated: b.Generated, Notes: b.Notes,
	}
}

// asViewer has no right to Secrets.
func (s sourceShell) asViewer() sourceShell {
	forbidden := apierrors.NewForbidden(corev1.Resource("secrets"), "", errors.New("no role allows it"))
	viewer := *s.shell
	viewer.hub = interceptor.NewClient(s.hub.(client.WithWatch), interceptor.Funcs{
		Get: func(ctx context.Context, hub client.WithWatch, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
			if _, isSecret := object.(*corev1.Secret); isSecret {
				return forbidden
			}
			return hub.Get(ctx, key, object, options...)
		},
		List: func(ctx context.Context, hub client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
			if _, ofSecrets := list.(*corev1.SecretList); ofSecrets {
				return forbidden
			}
			return hub.List(ctx, list, options...)
		},
	})
	return sourceShell{shell: &viewer, charts: s.charts}
}

// with runs a command on some files.
func (s sourceShell) with(command string, files ...string) result {
	s.stdin = strings.Join(files, "")
	return s.run("fleetwave " + command + " -f -")
}

func shows(phrases ...string) OmegaMatcher {
	return And(HaveField("Code", 0), HaveField("Out", says(phrases...)))
}

func showsNo(phrase string) OmegaMatcher { return HaveField("Out", Not(ContainSubstring(phrase))) }
