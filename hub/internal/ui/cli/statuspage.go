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

// pipeHeight is the screen that output to a pipe keeps to.
const pipeHeight = 24

// statusPage fits one screen, unless it details clusters that were asked for.
func statusPage(s screen.Screen, r *view.Rollout, detailed bool) []screen.Line {
	page := []screen.Line{
		slices.Concat(screen.Text(screen.Bold, "%s/%s", r.Namespace, r.Name), screen.Text(styleOf(r.Headline), "  %s", r.Reason),
			screen.Text(screen.Plain, "  revision %d, attempt %s", r.Revision, r.AttemptID)),
		s.Cut(slices.Concat(screen.Text(screen.Dim, "Why:  "), plain(r.Message)), 5),
	}
	page = append(page, nextLines(r.Headline)...)
	if detailed {
		for _, c := range r.Clusters {
			page = slices.Concat(page, []screen.Line{nil}, clusterLines(c, len(c.Releases)))
		}
		return page
	}

	// The prompt takes a row, and so does the gap before each of the two parts.
	free := max(s.Height, pipeHeight) - 3
	for _, line := range page {
		free -= s.Rows(line)
	}
	stages := stageLines(r.Stages, free)
	clusters := attentionLines(r, max(free/2, free-len(stages)))
	for _, part := range [][]screen.Line{clusters, stageLines(r.Stages, free-len(clusters))} {
		for i, line := range part {
			if i == 0 {
				page = append(page, nil)
			}
			page = append(page, s.Cut(line, 1))
		}
	}
	return page
}

func nextLines(h view.Headline) (lines []screen.Line) {
	for _, next := range h.Next[:min(len(h.Next), 3)] {
		lines = append(lines, slices.Concat(screen.Text(screen.Dim, "Next: "), screen.Text(screen.Bold, "%s", next)))
	}
	return lines
}

func attentionLines(r *view.Rollout, rows int) (lines []screen.Line) {
	shown := 0
	for _, c := range r.Clusters {
		next := clusterLines(c, 1)
		if next = next[:min(len(next), 4)]; len(lines)+len(next) >= rows {
			break
		}
		lines, shown = append(lines, next...), shown+1
	}
	c := r.Summary
	if more := max(len(r.Clusters), int(c.Failed+c.Progressing+c.Soaking+c.Unreachable+c.Skipped)) - shown; more > 0 {
		lines = append(lines, screen.Text(screen.Dim, "and %d more; to see one: fleetwave status %s CLUSTER -n %s", more, r.Name, r.Namespace))
	}
	return lines
}

func clusterLines(c view.Cluster, releases int) []screen.Line {
	lines := []screen.Line{slices.Concat(
		screen.Text(screen.Bold, "%s", c.Name), screen.Text(looks[c.State].style, "  %s  ", c.State), plain(cmp.Or(c.Message, c.Unreadable, "in stage "+c.Stage)),
	)}
	for _, r := range c.Releases[:min(len(c.Releases), releases)] {
		facts := []string{fmt.Sprintf("%d/%d pods", r.UpgradedReadyReplicas, r.RolloutTargetSize)}
		if r.TotalBatches > 0 {
			facts = append(facts, fmt.Sprintf("batch %d/%d", r.CurrentBatch+1, r.TotalBatches))
		}
		for _, share := range r.Traffic {
			if share.Tag == "" && share.Role == v1alpha1.RevisionLatest {
				facts = append(facts, fmt.Sprintf("%d%% of traffic", share.Percent))
			}
		}
		lines = append(lines, slices.Concat(plain("  "), podBar(r), plain("  "+r.WorkloadRef.Name+": "+strings.Join(facts, ", "))))
		if !strings.HasSuffix(c.Message, r.Message) && releases == len(c.Releases) {
			lines = append(lines, plain("  "+r.Message))
		}
		for _, gate := range r.Gates {
			if gate.Type != v1alpha1.PreflightGate || gate.LastOutcome != v1alpha1.GateGood {
				lines = append(lines, gateLine(gate))
			}
		}
	}
	return lines
}

func gateLine(gate v1alpha1.GateResult) screen.Line {
	style := map[v1alpha1.GateOutcome]screen.Style{v1alpha1.GateGood: screen.Green, v1alpha1.GateBreach: screen.Red}[gate.LastOutcome]
	return slices.Concat(screen.Text(screen.Plain, "  %s %s: ", gate.Type, gate.Name), screen.Text(cmp.Or(style, screen.Yellow), "%s", cmp.Or(gate.LastOutcome, "waiting")),
		plain(strings.TrimRight(" "+cmp.Or(strings.Join(gate.Values, " "), gate.Message), " ")))
}

// stageLines drops the least telling of its rows until the rest fit.
func stageLines(stages []view.Stage, most int) []screen.Line {
	type row struct {
		cells []screen.Line
		// weight is highest for what must not go.
		weight int
	}
	var rows []row
	for _, stage := range stages {
		own := 10*urgency(stage.Summary) + 5
		if stage.Wave != "" || strings.HasPrefix(stage.WaitsFor, "approval") {
			own = max(own, 25)
		}
		rows = append(rows, row{[]screen.Line{screen.Text(screen.Bold, "%s", stage.Name), clusterBar(stage.Summary), plain(fraction(stage.Summary) + exceptions(stage.Summary))}, own})
		switch {
		case stage.WaitsFor != "":
			rows = append(rows, row{[]screen.Line{screen.Text(screen.Yellow, "  waits for %s", stage.WaitsFor)}, own - 1})
		case stage.Wave != "":
			rows = append(rows, row{[]screen.Line{screen.Text(screen.Dim, "  wave: %s", stage.Wave)}, own - 2})
		}
		for _, gate := range stage.Gates {
			rows = append(rows, row{[]screen.Line{gateLine(gate)}, own - 1})
		}
		for _, group := range stage.Groups {
			if len(stage.Groups) > 1 {
				name := strings.TrimRight(fmt.Sprintf("  group %d %s", group.Index, group.Name), " ")
				rows = append(rows, row{[]screen.Line{plain(name), clusterBar(group.Summary), plain(fraction(group.Summary) + exceptions(group.Summary))}, 10 * urgency(group.Summary)})
			}
		}
	}
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	if len(rows) > most {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rows[b].weight, rows[a].weight) })
		order = slices.Sorted(slices.Values(order[:max(0, most-1)]))
	}
	var kept [][]screen.Line
	for _, i := range order {
		kept = append(kept, rows[i].cells)
	}
	if len(kept) < len(rows) {
		kept = append(kept, []screen.Line{screen.Text(screen.Dim, "and %d more rows, which -o yaml and the dashboard have", len(rows)-len(kept))})
	}
	return screen.Table(kept)
}

func urgency(c v1alpha1.ClusterCounts) int {
	switch {
	case c.Failed > 0:
		return 3
	case c.Progressing+c.Soaking > 0:
		return 2
	default:
		return 0
	}
}
