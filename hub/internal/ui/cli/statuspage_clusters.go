package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// maxClusterRows is the most that one cluster takes of a page that it shares.
const maxClusterRows = 4

func attentionLines(r *view.Rollout, rows int) (lines []screen.Line) {
	shown := 0
	for _, c := range r.Clusters {
		next := clusterLines(c, 1)
		next = next[:min(len(next), maxClusterRows)]
		if len(lines)+len(next) >= rows {
			break
		}
		lines = append(lines, next...)
		shown++
	}
	c := r.Summary
	notable := max(len(r.Clusters), int(c.Failed+c.Progressing+c.Soaking+c.Unreachable+c.Skipped))
	if more := notable - shown; more > 0 {
		command := r.Command(fmt.Sprintf("fleetwave status %s CLUSTER -n %s", r.Name, r.Namespace))
		lines = append(lines, screen.Text(screen.Dim, "and %d more; to see one: %s", more, command))
	}
	return lines
}

// clusterLines shows a cluster with some of its releases.
func clusterLines(c view.Cluster, releases int) []screen.Line {
	lines := []screen.Line{slices.Concat(
		screen.Text(screen.Bold, "%s", c.Name),
		screen.Text(looks[c.State].style, "  %s  ", c.State),
		plain(cmp.Or(c.Message, c.Unreadable, "in stage "+c.Stage)),
	)}
	showsAll := releases == len(c.Releases)
	quoted := slices.IndexFunc(c.Releases, func(r v1alpha1.ReleaseReport) bool { return r.WorkloadRef.Name == c.Release })
	for i, r := range c.Releases[:min(len(c.Releases), releases)] {
		lines = append(lines, releaseLine(r))
		if showsAll && i != quoted && r.Message != "" {
			lines = append(lines, plain("  "+r.Message))
		}
		for _, gate := range r.Gates {
			if gate.Type != v1alpha1.PreflightGate || gate.LastOutcome != v1alpha1.GateGood {
				lines = append(lines, gateRow(view.Gate{GateResult: gate}))
			}
		}
	}
	return lines
}

func releaseLine(r v1alpha1.ReleaseReport) screen.Line {
	facts := []string{fmt.Sprintf("%d/%d pods", r.UpgradedReadyReplicas, r.RolloutTargetSize)}
	if r.TotalBatches > 0 {
		facts = append(facts, fmt.Sprintf("batch %d/%d", r.CurrentBatch+1, r.TotalBatches))
	}
	for _, share := range r.Traffic {
		if share.Tag == "" && share.Role == v1alpha1.RevisionLatest {
			facts = append(facts, fmt.Sprintf("%d%% of traffic", share.Percent))
		}
	}
	return slices.Concat(plain("  "), podBar(r), plain("  "+r.WorkloadRef.Name+": "+strings.Join(facts, ", ")))
}
