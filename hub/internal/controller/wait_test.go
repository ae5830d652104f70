package controller_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// waitFor returns the command that waits for a rollout's file.
func (h *hub) waitFor(rollout *v1alpha1.FleetRollout) string {
	rollout.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("FleetRollout"))
	rollout.Namespace = ""
	text, err := yaml.Marshal(rollout)
	h.Expect(err).NotTo(HaveOccurred())
	path := filepath.Join(h.t.TempDir(), "rollout.yaml")
	h.Expect(os.WriteFile(path, text, 0o600)).To(Succeed())
	return "fleetwave wait -f " + path
}

func exits(code int) types.GomegaMatcher { return Receive(HaveField("Code", code)) }

func TestAPipelineCanTellThatAnotherHasReplacedItsContent(t *testing.T) {
	h := newHub(t, "a")
	viewer := h.as("viewer")
	h.install(released("v1"))
	h.submit(released("broken"), allAtOnce)
	h.await("broken", "a")
	first := viewer.begin(h.waitFor(released("broken")))
	h.Consistently(first).ShouldNot(Receive())

	h.submit(released("v2"), allAtOnce)
	h.Eventually(first).Should(exits(2))
	h.pass("v2", "a")
	viewer.expect(0, h.waitFor(released("v2")), "revision 3: 1 of 1")
	viewer.expect(2, h.waitFor(released("broken")), "it was replaced or undone, or never applied")
	viewer.expect(1, h.waitFor(released("v2"))+" shop", "there is no FleetRollout shop in it")

	// This is as Helm writes it, and the hub has it as kubectl applies it.
	withNull := strings.Replace(fixture.Deployment("v2"), "replicas: 3", "replicas: 3, strategy: null", 1)
	viewer.expect(0, h.waitFor(fixture.Releasing(withNull)), "revision 3")
}

func TestAWaitAfterAnUndoSucceedsOnlyForWhatTheFleetRuns(t *testing.T) {
	h := newHub(t, "a")
	author := h.as("author")
	h.install(released("v1"))
	h.submit(released("v2"), allAtOnce)
	h.pass("v2", "a")
	author.expect(0, "fleetwave wait store", "revision 2")
	author.expect(0, "fleetwave undo store", "Next: fleetwave wait store -n "+h.Namespace+" --revision 1")
	h.pass("v1", "a")

	author.expect(0, "fleetwave wait store --revision 1", "revision 1: 1 of 1")
	author.expect(0, h.waitFor(released("v1")), "revision 1: 1 of 1")
	author.expect(2, "fleetwave wait store", "has been undone, and the fleet runs revision 1")
	author.expect(2, h.waitFor(released("v2")), "has been undone, and the fleet runs revision 1")
	author.expect(2, "fleetwave wait store --revision 2", "revision 2 is not what store releases")
}

func TestAWaitGivesAGitOpsToolTimeToApplyTheFileAndOutlastsAQueuedRevision(t *testing.T) {
	h := newHub(t, "a")
	viewer := h.as("viewer")
	queued := func(tag string) *v1alpha1.FleetRollout {
		rollout := released(tag)
		rollout.Spec.OnNewRevision = v1alpha1.NewRevisionQueue
		return rollout
	}
	viewer.expect(1, h.waitFor(queued("v2")), "not found")
	viewer.expect(3, h.waitFor(queued("v2"))+" --applied-within 1m --timeout 0", "has not been created")
	waiting := viewer.begin(h.waitFor(queued("v2")) + " --applied-within 1m")
	h.install(queued("v1"))
	h.submit(queued("v2"), allAtOnce)
	h.await("v2", "a")
	h.submit(queued("v3"), allAtOnce)
	h.Consistently(waiting, "1500ms").ShouldNot(Receive())

	h.pass("v2", "a")
	h.Eventually(waiting).Should(exits(0))
}

func TestEveryoneMayListTheHubControllersLeaseAndNoOther(t *testing.T) {
	h := idleHub(t)
	viewer := h.as("viewer").client
	named := func(name string) error {
		return viewer.List(h.ctx, &coordinationv1.LeaseList{}, client.MatchingFields{metav1.ObjectNameField: name})
	}
	h.Expect(named("fleetwave-hub")).To(Succeed())
	h.Expect(named("kube-scheduler")).To(MatchError(ContainSubstring("forbidden")))
}
