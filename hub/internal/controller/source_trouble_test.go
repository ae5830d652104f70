package controller_test

import (
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// valued takes values from the Secret that setValues writes.
func valued(charts *fixture.Charts, tag string) *v1alpha1.FleetRollout {
	rollout := charted(charts, "1.0.0", tag)
	rollout.Spec.Source.Helm.ValuesFrom = []v1alpha1.ValuesReference{{Kind: v1alpha1.SecretKind, Name: "values"}}
	return rollout
}

func (h *hub) setValues(yaml string) { h.putSecret("values", "values.yaml", yaml) }

func (h *hub) expectSource(state v1alpha1.SourceState) {
	h.t.Helper()
	h.Eventually(func() v1alpha1.SourceState { return h.rollout().Status.Source.State }).Should(Equal(state))
}

// loseContent stops the hub, and deletes the Secrets of some revisions.
func (h *hub) loseContent(revisions ...string) {
	h.stop()
	for _, secret := range h.stored() {
		for _, name := range revisions {
			if name == h.Name+"-"+secret.Labels[v1alpha1.StoredContentLabel] {
				h.change(&secret, func() { secret.Finalizers = nil })
				h.delete(&secret)
			}
		}
	}
}

func TestValuesThatGiveNoValidRevisionStopNoAttemptAndAreNotQuoted(t *testing.T) {
	const password = "correct-horse-battery"
	chart := shopChart("first")
	chart["templates/account.yaml"] = `{apiVersion: v1, kind: ServiceAccount,
  metadata: {name: web, annotations: {fleetwave.io/versioned: "{{ .Values.choice }}"}}}`
	h, charts := newHub(t, "a b"), publishing(t, chart)
	h.setValues(`choice: "true"`)
	h.install(valued(charts, "v1"))
	h.submit(valued(charts, "v2"), oneByOne)
	h.await("v2", "a")
	h.setValues("choice: " + password)
	h.expectSource(v1alpha1.SourceFailed)
	h.pass("v2", "a", "b")
	h.expectState(stalled, v1alpha1.ReasonSourceFailed, "ServiceAccount shop/web")
	h.Expect(json.Marshal(h.rollout())).NotTo(ContainSubstring(password))

	h.submit(valued(charts, "v3"), oneByOne)
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec, "ServiceAccount shop/web")
	h.Expect(json.Marshal(h.rollout())).NotTo(ContainSubstring(password))
}

func TestAFailedAttemptQuotesNoValueFromAGate(t *testing.T) {
	const password = "correct-horse-battery"
	h, charts := newHub(t, "a"), publishing(t, shopChart("first"))
	h.setValues("password: " + password)
	h.install(valued(charts, "v1"))
	rollout := valued(charts, "v2")
	rollout.Spec.OnFailure = v1alpha1.FailureRollback
	h.submit(rollout, allAtOnce)
	h.await("v2", "a")
	h.apply("a")
	failed := v1alpha1.ReleaseReport{Phase: v1alpha1.ReportFailed}
	failed.Failure = &v1alpha1.ReleaseFailure{Reason: "Refused", Message: "refused", Action: v1alpha1.FailureHold}
	failed.Gates = []v1alpha1.GateResult{{Type: v1alpha1.PreflightGate, LastOutcome: v1alpha1.GateBreach, Message: "not " + password}}
	h.report("a", failed)
	h.await("v1", "a")
	h.Expect(json.Marshal(h.rollout())).To(And(ContainSubstring("not (hidden)"), Not(ContainSubstring(password))))
}

func TestAJoinersRenderingCannotSpoilAStoredRevision(t *testing.T) {
	chart := shopChart("first")
	chart["templates/odd.yaml"] = `{{ if eq .Capabilities.KubeVersion.Minor "19" }}` + account + `{{ end }}`
	h, charts := newHub(t, "a"), publishing(t, chart)
	rollout := charted(charts, "1.0.0", "v1")
	rollout.Spec.ManifestWorkTemplate.Workload.Manifests = fixture.Manifests(account)
	h.install(rollout)
	for name, version := range map[string]string{"old": "v1.19.0", "new": "v1.33.0"} {
		h.register(name)
		h.setVersion(name, version)
	}
	h.place("a old new")
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec, "ServiceAccount shop/runner is in both")

	h.place("a new")
	h.pass("v1", "new")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1: 2 of 2")
}

func TestARevisionThatWasQueuedKeepsThePasswordOfTheOneBefore(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, chartWithPassword())
	h.install(charted(charts, "1.0.0", "v1"))
	anew := charted(charts, "1.0.0", "v2")
	anew.Spec.Source.Helm.GeneratedValues = v1alpha1.GeneratedRegenerate
	h.submit(anew, allAtOnce)
	h.await("v2", "a")
	second := h.sent("a")["Secret"]

	next := charted(charts, "1.0.0", "v3")
	next.Spec.OnNewRevision = v1alpha1.NewRevisionQueue
	h.submit(next, allAtOnce)
	h.expectSource(v1alpha1.SourceQueued)
	h.pass("v2", "a")
	h.await("v3", "a")
	h.Expect(h.sent("a")["Secret"]).To(Equal(second))
}

func TestAClusterThatIsRenderedForLateIsStillCheckedForHazards(t *testing.T) {
	chart := shopChart("first")
	chart["templates/pod.yaml"] = `{apiVersion: v1, kind: Pod, metadata: {name: lone},
  spec: {containers: [{name: c, image: {{ .Values.pod }} }]}}`
	h, charts := newHub(t, "a"), publishing(t, chart)
	h.setValues("pod: one")
	h.install(valued(charts, "v1"))
	h.submit(valued(charts, "v2"), allAtOnce)
	h.await("v2", "a")
	h.setValues("pod: two")
	h.expectSource(v1alpha1.SourceQueued)
	h.setVersion("a", "v1.33.0")
	h.pass("v2", "a")
	h.expectState(reconciling, v1alpha1.ReasonBlocked, "OCM does not update a Pod's spec")
	h.expectSent("a", "Pod", `"one"`)
}

func TestContentThatIsResolvedAgainIsStoredAgain(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, shopChart("first"))
	h.install(charted(charts, "1.0.0", "v1"))
	first := h.rollout().Status.RevisionName
	h.submit(charted(charts, "1.0.0", "v2"), allAtOnce)
	h.pass("v2", "a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2")
	h.loseContent(first)
	h.start(shortGrace)
	h.submit(charted(charts, "1.0.0", "v1"), allAtOnce)
	h.await("v1", "a")
	h.Expect(h.storedFor()).To(ContainElement(first))
}

func TestARestoreWithNeitherStatusNorContentMakesUpNoPassword(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, chartWithPassword())
	h.install(charted(charts, "1.0.0", "v1"))
	versions, rollout := h.versions(), h.rollout()
	h.loseContent(rollout.Status.RevisionName)
	h.setStatus(rollout, func() { rollout.Status = v1alpha1.FleetRolloutStatus{} })
	h.start(shortGrace)
	h.expectState(stalled, v1alpha1.ReasonSourceFailed, "are gone; restore them")
	h.Consistently(h.versions, time.Second).Should(Equal(versions))
}

func TestADeletionDoesNotWaitForAnObjectThatItsHeirHasOnlyInOtherClusters(t *testing.T) {
	chart := files{
		"templates/other.yaml":   fixture.Object("ConfigMap", "other", ""),
		"templates/account.yaml": `{{ if eq .Capabilities.KubeVersion.Minor "33" }}` + account + `{{ end }}`,
	}
	h, charts := newHub(t, "a b"), publishing(t, chart)
	h.setVersion("a", "v1.32.0")
	h.setVersion("b", "v1.33.0")
	h.install(fixture.Rollout(fixture.Deployment("v1"), account))
	old := h.rollout()

	heir := charted(charts, "1.0.0", "v1")
	h.Name = "heir"
	heir.Name = h.Name
	h.submit(heir, allAtOnce)
	for name := range h.clusters {
		h.expectSent(name, "ConfigMap", "other")
		h.apply(name)
	}
	h.expectState(ready, v1alpha1.ReasonSucceeded, "2 of 2")
	h.Name = old.Name
	h.delete(old)
	h.Eventually(h.works).ShouldNot(HaveKey("a"))
}
