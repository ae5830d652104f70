package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/wrap"
)

const (
	firstBatchPauseFlag = "first-batch-pause"
	// mostConcurrency is the CRD's bound.
	mostConcurrency = 1_000_000
)

// withPace gives a command the flags that change a pace.
func withPace(command *cobra.Command, pace *wrap.Pace) {
	flags := command.Flags()
	flags.Func("approval", "When stages wait for approval, as `[STAGE=]POLICY`: None, Once or PerGroup; may be repeated (default None)",
		func(text string) error { return readApprovals(text, pace.Approvals) })
	flags.Func("max-concurrency", "How many `clusters` of a stage are in flight at once, as a number or a percentage (default 10%)",
		func(text string) error { return readConcurrency(text, &pace.MaxConcurrency) })
	flags.Func("soak", "The `duration` for which a cluster must stay healthy before it makes way for the next (default 0s)",
		func(text string) error { return readWait(text, &pace.Soak) })
	flags.Func(firstBatchPauseFlag, "The `duration` for which a workload's first updated pod is watched (default 1m)",
		func(text string) error { return readWait(text, &pace.FirstBatchPause) })
}

func readApprovals(text string, approvals map[string]v1alpha1.ApprovalPolicy) error {
	policies := []v1alpha1.ApprovalPolicy{v1alpha1.ApproveNone, v1alpha1.ApproveOnce, v1alpha1.ApprovePerGroup}
	for entry := range strings.SplitSeq(text, ",") {
		stage, policy, named := strings.Cut(entry, "=")
		if !named {
			stage, policy = wrap.EveryStage, entry
		}
		i := slices.IndexFunc(policies, func(known v1alpha1.ApprovalPolicy) bool { return strings.EqualFold(string(known), policy) })
		if i < 0 || named && stage == "" {
			return errors.New("must be None, Once or PerGroup, or name a stage too, as in production=Once")
		}
		approvals[stage] = policies[i]
	}
	return nil
}

func readConcurrency(text string, into *intstr.IntOrString) error {
	digits, percent := strings.CutSuffix(text, "%")
	switch n, err := strconv.Atoi(digits); {
	case err != nil || n < 1 || n > mostConcurrency || percent && n > 100:
		return errors.New("must be a number of clusters from 1 to 1000000, or a percentage from 1% to 100%")
	case percent:
		*into = intstr.FromString(strconv.Itoa(n) + "%")
	default:
		*into = intstr.FromInt(n)
	}
	return nil
}

func readWait(text string, into *time.Duration) error {
	wait, err := time.ParseDuration(text)
	if err != nil || wait != 0 && wait < time.Second {
		return errors.New("must be 0, or a duration of at least 1s such as 90s, 10m or 24h")
	}
	*into = wait
	return nil
}
