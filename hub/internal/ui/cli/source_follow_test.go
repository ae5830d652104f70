package cli_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

func TestHistoryHasEachRevisionsSource(t *testing.T) {
	s := newSourceShell(t)
	s.putSecret("pager", "key", "one")
	s.release(s.shop("1.0.0", "", deliversPager))
	s.release(s.shop("1.1.0", "", deliversPager))
	s.putSecret("pager", "key", "two")
	s.release(s.shop("1.1.0", "", deliversPager))

	const history, onlySecret = "fleetwave history store -n apps ", "they differ only in the content of Secret pager"
	viewer := s.asViewer()
	s.Expect(viewer.ok(history)).To(MatchRegexp(`VERSION +DIGEST\n1 .* 1\.0\.0 +sha256:\w{12}\n2 .* 1\.1\.0 +sha256:\w{12}\n3 `))
	s.Expect(s.run(history + "2")).To(shows("digest changes from sha256:", "+        image: example.com/web:1.1.0", "+    version: 1.1.0"))
	s.Expect(s.run(history + "3")).To(And(shows(onlySecret, "+  key: (hidden, changed)"), showsNo("Deployment")))
	s.Expect(viewer.run(history + "2")).To(And(shows("Only the specs are compared", listSecrets, "+    version: 1.1.0"), showsNo("image")))
	s.Expect(viewer.run(history + "--diff -o yaml")).To(shows("differ only in the content", "list secrets"))
}

func TestWaitFollowsASource(t *testing.T) {
	s := newSourceShell(t)
	s.putSecret("pager", "key", "one")
	first, second := s.shop("1.0.0", "values: {token: a}", deliversPager), s.shop("1.1.0", "", deliversPager)
	s.release(first)
	const wait = "wait --timeout 0"
	exits := func(code int, phrases ...string) OmegaMatcher {
		return And(HaveField("Code", code), HaveField("Out", says(phrases...)))
	}
	stands := func(state, reason string, source v1alpha1.SourceState) {
		s.change(func(r *v1alpha1.FleetRollout) {
			condition.Set(&r.Status.Conditions, 0, state, reason, "the cause")
			r.Status.Source.State = source
		})
	}
	s.Expect(s.with(wait, first)).To(exits(0))
	s.Expect(s.with(wait, s.shop("1.0.0", "values: {token: a, worker: null}", deliversPager))).To(exits(0), "kubectl apply has dropped it")
	s.Expect(s.with(wait, second)).To(And(exits(2), HaveField("Err", says("never applied"))))
	s.Expect(s.with(wait, store)).To(exits(2))

	s.putSecret("pager", "key", "two")
	s.Expect(s.with(wait, first)).To(exits(3, "has not seen a changed Secret or ConfigMap"))
	s.Expect(s.asViewer().with(wait, first)).To(exits(0), "a viewer cannot tell")
	stands(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, v1alpha1.SourceQueued)
	s.Expect(s.asViewer().run("fleetwave wait store -n apps --timeout 0")).To(exits(3))

	var earlier v1alpha1.RevisionAttempt
	s.change(func(r *v1alpha1.FleetRollout) { earlier = r.Status.RevisionAttempt })
	s.release(first)
	s.Expect(s.with(wait, first)).To(exits(0))
	s.change(func(r *v1alpha1.FleetRollout) { r.Status.RevisionAttempt, r.Status.Completed = earlier, &earlier })
	s.Expect(s.with(wait, first)).To(And(exits(2), HaveField("Err", says("has been undone"))), "to the same spec, with the earlier Secret")

	s.change(func(r *v1alpha1.FleetRollout) { r.Spec = s.specOf(second) })
	stands(v1alpha1.ConditionReconciling, v1alpha1.ReasonResolving, v1alpha1.SourceResolving)
	s.Expect(s.with(wait, second)).To(exits(3, "Resolving: the cause", "Next: fleetwave wait store -n apps\n"))
	s.Expect(s.with(wait, first)).To(exits(0), "the fleet has completed it")
	stands(v1alpha1.ConditionReconciling, v1alpha1.ReasonSourceRetrying, v1alpha1.SourceFailed)
	s.Expect(s.with(wait, second)).To(And(exits(3), HaveField("Err", says("SourceRetrying: the cause"))))
	stands(v1alpha1.ConditionStalled, v1alpha1.ReasonSourceFailed, v1alpha1.SourceFailed)
	s.Expect(s.with(wait, second)).To(exits(2, "SourceFailed: the cause", "Next: fleetwave plan -f FILE"))
	s.change(func(r *v1alpha1.FleetRollout) { r.Status.Outcome, r.Status.Completed = "", nil })
	s.Expect(s.with(wait, first)).To(exits(3), "its attempt goes on")
}

func TestStatusAndListShowTheSource(t *testing.T) {
	s := newSourceShell(t)
	s.release(s.shop("1.0.0", "", ""))
	viewer := s.asViewer()
	s.Expect(viewer.ok("fleetwave status store -n apps")).To(
		MatchRegexp(`From: http\S+/shop 1.0.0 sha256:\w{12}\nMade: Secret keys: data.password is made up for the first time\n`))
	s.Expect(viewer.ok("fleetwave list -n apps")).To(MatchRegexp(`SOURCE\n.* shop:1.0.0\n`))
	s.change(func(r *v1alpha1.FleetRollout) {
		r.Spec.Source.Helm.Version = "3.0.0"
		r.Status.Source.State, r.Status.Source.Cause = v1alpha1.SourceFailed, "NotFound"
	})
	s.Expect(viewer.run("fleetwave status store -n apps")).To(And(shows("From: Failed: NotFound  http", "shop 3.0.0\n"), showsNo("Made:")))
}

func TestDeleteSaysWhatItCannotList(t *testing.T) {
	s := newSourceShell(t)
	s.release(s.shop("1.0.0", "", smallHasWorker))
	heir := fixture.Rollout(fixture.Deployment("v2"))
	heir.Name = "next"
	s.Expect(s.hub.Create(t.Context(), heir)).To(Succeed())
	const preview = "fleetwave delete store -n apps --dry-run"
	s.Expect(s.run(preview)).To(And(
		shows("Deployment shop/web, except where FleetRollout apps/next takes it over", "Deployment shop/worker", "Secret shop/keys"),
		showsNo("cannot")))
	viewer := s.asViewer()
	s.Expect(viewer.run(preview)).To(shows(
		"Deleted from 2 clusters:\n  The objects of revision 1, which cannot be listed", listSecrets, "Any that FleetRollout apps/next may want"))
	s.Expect(viewer.run("fleetwave detach store -n apps")).To(shows("FleetRollout apps/next can change or delete any objects"))
}

func TestNoCommandShowsASecretsValue(t *testing.T) {
	s := newSourceShell(t)
	planted := []string{"inline-canary", "first-canary", "second-canary", "given-canary", "pager-canary", "later-canary"}
	var outputs strings.Builder
	everyFormat := func(command string, files ...string) {
		s.stdin = strings.Join(files, "")
		for _, format := range []string{"", " -o json", " -o yaml"} {
			r := s.run("fleetwave " + command + format + " -n apps")
			s.Expect(r.Out).NotTo(BeEmpty(), "%s: %s", command, r.Err)
			outputs.WriteString(r.Out + r.Err)
		}
	}
	file := s.shop("1.0.0", secretValues, deliversPager)
	s.putSecret("pager", "key", "pager-canary")
	for _, token := range []string{"first-canary", "second-canary"} {
		s.putSecret("values", "values.yaml", "token: "+token)
		s.release(file)
	}
	everyFormat("plan -f -", file, secretYAML("values", "values.yaml", "token: given-canary"), secretYAML("pager", "key", "later-canary"))
	everyFormat("plan -f -", file, secretYAML("values", "values.yaml", "replicas: given-canary"))
	everyFormat("plan -f -", file, secretYAML("values", "values.yaml", "given-canary: ["))

	// The clusters may still run a revision with secret values. Those that a Secret is rendered from are kept from a diff too.
	s.release(s.shop("1.1.0", "", ""))
	s.release(s.shop("1.1.0", "values: {token: inline-canary}", ""))
	report := fixture.Decode[*v1alpha1.ClusterRolloutStatus](`{metadata: {namespace: a}, status: {releases: [{
		phase: Failed, message: first-canary, crashing: first-canary, failure: {message: first-canary}, gates: [{message: first-canary}],
		live: {health: Degraded, message: first-canary, pods: [{images: [first-canary]}]}}]}}`)
	s.change(func(r *v1alpha1.FleetRollout) {
		report.Name, report.Status.Releases[0].Attempt = r.Reference().WorkName(), &r.Status.Attempt
		report.Status.Releases[0].WorkloadRef = fixture.Web
	})
	s.Expect(s.hub.Create(t.Context(), report)).To(Succeed())
	for _, command := range []string{"history store --diff", "history store 1", "history store 4 2", "status store a", "list", "wait store"} {
		everyFormat(command)
	}
	outputs.WriteString(s.ok("fleetwave delete store -n apps --dry-run"))
	address := s.start("fleetwave dashboard -n apps --port 0")
	s.Eventually(address).Should(gbytes.Say(`/\n`))
	reply, err := http.Get(strings.TrimSpace(string(address.Contents())) + "api/rollouts/apps/store?cluster=a")
	s.Expect(reply, err).To(HaveHTTPStatus(http.StatusOK))
	defer reply.Body.Close()
	s.Expect(io.Copy(&outputs, reply.Body)).NotTo(BeZero())

	s.Expect(outputs.String()).To(says("+spec.template.spec.containers[name=web].args[0]: (hidden, changed)", "--token=(hidden, changed)",
		"checksum/token: (hidden, changed)", "own messages are left out", `"phase":"Failed"`, "InvalidValues", "InvalidSpec"))
	for _, value := range planted {
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(value)))
		for _, form := range []string{value, base64.RawStdEncoding.EncodeToString([]byte(value)), sum[:8]} {
			s.Expect(strings.Contains(outputs.String(), form)).To(BeFalse(), "%s, as %s", value, form)
		}
	}
}
