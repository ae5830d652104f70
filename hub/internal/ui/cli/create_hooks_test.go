package cli_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// helmHook returns a manifest for some of Helm's events, with any further annotations.
func helmHook(kind, name, events string, more ...string) string {
	version := "v1"
	if kind == "Job" {
		version = "batch/v1"
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, annotations: {helm.sh/hook: %q, %s}}}",
		version, kind, name, events, strings.Join(more, ", "))
}

func (s *shell) createdWithHooks(hooks ...string) (*v1alpha1.FleetRollout, result) {
	s.stdin = strings.Join(append([]string{blockStyle(fixture.Deployment("v1"))}, hooks...), "\n---\n")
	return s.created("-f -")
}

func TestCreateKeepsTheMeaningOfHelmsHooks(t *testing.T) {
	for name, tc := range map[string]struct {
		hooks, timed []string
		warning      string
	}{
		"each moment": {
			hooks: []string{helmHook("Job", "a", "pre-install"), helmHook("Job", "b", "pre-upgrade"), helmHook("Job", "c", "post-upgrade")},
			timed: []string{"Job a pre-install", "Job b pre-upgrade", "Job c post-upgrade"},
		},
		"several events, as Helm reads them": {
			hooks: []string{helmHook("Job", "a", "Post-Upgrade , post-install", "helm.sh/hook-delete-policy: hook-succeeded")},
			timed: []string{"Job a post-install,post-upgrade"},
		},
		"weights": {
			hooks: []string{
				helmHook("Secret", "a", "pre-install", `helm.sh/hook-weight: "-5"`), helmHook("Job", "b", "pre-install", "helm.sh/hook-weight: x"),
			},
			timed: []string{"Secret a pre-install -5", "Job b pre-install"},
		},
		"an event with no moment": {
			hooks: []string{helmHook("Job", "a", "pre-upgrade,pre-rollback")}, timed: []string{"Job a pre-upgrade"},
			warning: "Job a: kept for pre-upgrade, but not for pre-rollback",
		},
		"only such events": {
			hooks:   []string{helmHook("Pod", "a", "test-success,post-delete")},
			warning: "Pod a: left out, as a Helm hook for post-delete, test-success",
		},
		"an unknown event": {hooks: []string{helmHook("Job", "a", "pre-install,crd-install")}, warning: "unknown event crd-install"},
		"what Helm would delete": {
			hooks: []string{helmHook("ServiceAccount", "a", "pre-install", "helm.sh/hook-delete-policy: hook-succeeded")},
			timed: []string{"ServiceAccount a pre-install"}, warning: "ServiceAccount a: stays on the cluster",
		},
		"a generated name": {
			hooks: []string{strings.Replace(helmHook("Job", "a-", "pre-install"), "name:", "generateName:", 1)},
			timed: []string{"Job a pre-install"},
		},
		"two Jobs of one name": {
			hooks: []string{helmHook("Job", "a", "pre-install"), helmHook("Job", "a", "post-upgrade")},
			timed: []string{"Job a pre-install", "Job a-post-upgrade post-upgrade"}, warning: "renamed to a-post-upgrade",
		},
		"two equal hooks": {
			hooks: []string{helmHook("Secret", "a", "pre-upgrade"), helmHook("Secret", "a", "pre-install")},
			timed: []string{"Secret a pre-install,pre-upgrade"},
		},
		"a hook that is also a plain manifest": {
			hooks: []string{helmHook("Secret", "a", "pre-install"), helmHook("Secret", "a", "")}, warning: "Secret a: left out as a hook",
		},
		"the user's own moment": {
			hooks: []string{helmHook("Job", "a", "test", "fleetwave.io/when: post-upgrade")}, timed: []string{"Job a post-upgrade"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t)
			rollout, r := s.createdWithHooks(tc.hooks...)
			var timed []string
			for _, manifest := range rollout.Spec.ManifestWorkTemplate.Workload.Manifests {
				o := fixture.Decode[*unstructured.Unstructured](string(manifest.Raw))
				if a := o.GetAnnotations(); a[v1alpha1.WhenAnnotation] != "" {
					timed = append(timed, strings.TrimSpace(o.GetKind()+" "+o.GetName()+" "+a[v1alpha1.WhenAnnotation]+" "+a[v1alpha1.OrderAnnotation]))
				}
			}
			s.Expect(timed).To(Equal(tc.timed))
			s.Expect(r.Err).To(ContainSubstring(tc.warning))
			if tc.warning == "" {
				s.Expect(r.Err).To(BeEmpty())
			}
		})
	}
}

func TestCreateMakesAJobOfAPodThatIsAHook(t *testing.T) {
	s := newShell(t)
	rollout, r := s.createdWithHooks(`{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: a}]},
		metadata: {name: check, labels: {team: blue}, annotations: {helm.sh/hook: post-install, mesh: "off"}}}`)
	job := fixture.Decode[batchv1.Job](string(rollout.Spec.ManifestWorkTemplate.Workload.Manifests[1].Raw))
	s.Expect(r.Err).To(says("Pod check: made a Job"))
	s.Expect(job.Annotations).To(HaveKeyWithValue(v1alpha1.WhenAnnotation, "post-install"))
	s.Expect(job.Spec.BackoffLimit).To(HaveValue(BeZero()))
	s.Expect(job.Spec.Template).To(And(HaveField("Labels", HaveKey("team")), HaveField("Annotations", Equal(map[string]string{"mesh": "off"})),
		HaveField("Spec.RestartPolicy", corev1.RestartPolicyNever), HaveField("Spec.Containers", HaveLen(1))))
}

func TestPlanSaysWhichJobsRunAndWhen(t *testing.T) {
	s := newShell(t)
	_, r := s.createdWithHooks(helmHook("Job", "smoke", "post-upgrade"), helmHook("Job", "tables", "pre-install,pre-upgrade"),
		helmHook("Job", "users", "pre-upgrade", `helm.sh/hook-weight: "-1"`), helmHook("Job", "warm", ""))
	s.Expect(s.ok("fleetwave plan --offline -f " + s.file("rollout.yaml", r.Out))).To(ContainSubstring(`Jobs
  shop/tables  at an install, before the pods
  shop/users   at an upgrade, before the pods
  shop/tables  at an upgrade, before the pods
  shop/smoke   at an upgrade, after the pods
  shop/warm    once, with the pods
`))
}
