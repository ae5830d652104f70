package cli_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestCreateTakesThePaceAndTheProtectionFromItsFlags(t *testing.T) {
	s := newShell(t)
	s.stdin = fixture.Deployment("v1")
	rollout, _ := s.created("-f - --placement staging,prod --soak 10m --max-concurrency 3 --first-batch-pause 30s --protect")
	s.Expect(rollout.Spec.DeletionProtection).To(BeTrue())
	s.Expect(rollout.Spec.ReleaseDefaults.RolloutPlan.RolloutBatches[0].Pause.Duration).To(Equal(30 * time.Second))
	s.Expect(rollout.Spec.PlacementRefs).To(And(HaveLen(2), HaveEach(HaveField("RolloutStrategy.Progressive", And(
		HaveField("MaxConcurrency", intstr.FromInt32(3)), HaveField("MinSuccessTime.Duration", 10*time.Minute))))))

	rollout, r := s.created("-f - --max-concurrency 25% --first-batch-pause 0")
	s.Expect(rollout.Spec.PlacementRefs[0].RolloutStrategy.Progressive.MaxConcurrency).To(Equal(intstr.FromString("25%")))
	s.Expect(r.Out).NotTo(MatchRegexp("pause|deletionProtection|approval"))
}

func TestCreateAsksForApprovalOfEveryStageOrOfThoseNamed(t *testing.T) {
	s := newShell(t)
	s.stdin = fixture.Deployment("v1")
	for flags, want := range map[string][2]v1alpha1.ApprovalPolicy{
		"--approval Once":                         {"Once", "Once"},
		"--approval prod=pergroup":                {"", "PerGroup"},
		"--approval staging=None --approval Once": {"None", "Once"},
		"--approval staging=Once,prod=PerGroup":   {"Once", "PerGroup"},
	} {
		rollout, _ := s.created("-f - --placement staging,prod " + flags)
		s.Expect(rollout.Spec.PlacementRefs).To(HaveExactElements(HaveField("Approval", want[0]), HaveField("Approval", want[1])), flags)
	}
}

func TestALongFirstPauseDoesNotUseUpAClustersDeadline(t *testing.T) {
	s := newShell(t)
	s.stdin = fixture.Deployment("v1")
	s.Expect(s.ok("fleetwave create -f -")).To(says("progressDeadline: 1h\n"))
	_, r := s.created("-f - --first-batch-pause 2h")
	s.Expect(r.Out).To(says("progressDeadline: 180m\n"))
}

func TestCreateNamesAFlagThatIsWrongOrHasNoEffect(t *testing.T) {
	s := newShell(t)
	s.stdin = fixture.Deployment("v1")
	for flag, phrase := range map[string]string{
		"--approval yes":          `"--approval" flag: must be None, Once or PerGroup`,
		"--approval =Once":        `"--approval" flag: must be None, Once or PerGroup`,
		"--approval prod=Once":    "--approval: there is no stage prod, only web",
		"--soak 10":               `"--soak" flag: must be 0, or a duration`,
		"--soak -1m":              `"--soak" flag: must be 0, or a duration`,
		"--first-batch-pause 1d":  `"--first-batch-pause" flag: must be 0, or a duration`,
		"--first-batch-pause 5us": `"--first-batch-pause" flag: must be 0, or a duration`,
		"--max-concurrency 0":     `"--max-concurrency" flag: must be a number of clusters`,
		"--max-concurrency 101%":  "a percentage from 1% to 100%",
		"--max-concurrency 2.5":   "must be a number of clusters",
	} {
		s.Expect(s.run("fleetwave create -f - " + flag)).To(And(HaveField("Out", ""), fails(phrase)))
	}
	s.stdin = fixture.Object("ConfigMap", "config", "")
	s.Expect(s.run("fleetwave create -f - --first-batch-pause 5m")).To(And(HaveField("Code", 0), HaveField("Err", says("has no effect"))))
}
