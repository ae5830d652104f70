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

// row is a line of the stages' table. Its weight is highest for what must not go when the screen is full.
type row struct {
	cells  []screen.Line
	weight int
}

// The weights of a group. A stage weighs a little more than its groups, and its notes come between the two.
const (
	weightFailed = 30
	weightMoving = 20
	weightAtRest = 0
	stageBonus   = 5
)

func weightOf(c v1alpha1.ClusterCounts) int {
	switch {
	case c.Failed > 0:
		return weightFailed
	case c.Progressing+c.Soaking > 0:
		return weightMoving
	default:
		return weightAtRest
	}
}

func stageRows(r *view.Rollout) (rows []row) {
	for _, stage := range r.Stages {
		weight := weightOf(stage.Summary)
		if stage.Wave != "" || stage.AwaitsApproval {
			weight = max(weight, weightMoving)
		}
		weight += stageBonus
		rows = append(rows, barRow(screen.Text(screen.Bold, "%s", stage.Name), stage.Summary, weight))
		rows = append(rows, noteRows(stage, r.Holds, weight)...)
		if len(stage.Groups) < 2 {
			continue
		}
		for _, group := range stage.Groups {
			name := strings.TrimRight(fmt.Sprintf("  group %d %s", group.Index, group.Name), " ")
			rows = append(rows, barRow(plain(name), group.Summary, weightOf(group.Summary)))
		}
	}
	return rows
}

func barRow(name screen.Line, counts v1alpha1.ClusterCounts, weight int) row {
	return row{cells: []screen.Line{name, clusterBar(counts), plain(tally(counts))}, weight: weight}
}

// noteRows says what a stage waits for or does, which of its clusters are held, and how its gates stand.
func noteRows(stage view.Stage, holds []view.Hold, stageWeight int) (rows []row) {
	add := func(line screen.Line, lighterBy int) {
		rows = append(rows, row{cells: []screen.Line{line}, weight: stageWeight - lighterBy})
	}
	var ofStage, ofClusters []view.Hold
	for _, hold := range holds {
		switch {
		case hold.Stage != stage.Name:
		case hold.ClusterCount > 0:
			ofClusters = append(ofClusters, hold)
		default:
			ofStage = append(ofStage, hold)
		}
	}
	switch {
	case len(ofStage) > 0:
		for _, hold := range ofStage {
			add(screen.Text(screen.Yellow, "  %s", holdText(hold)), 1)
		}
	case stage.WaitsFor != "":
		add(screen.Text(screen.Yellow, "  waits for %s", stage.WaitsFor), 1)
	case stage.Wave != "":
		add(screen.Text(screen.Dim, "  wave: %s", stage.Wave), 2)
	}
	for _, hold := range ofClusters {
		style := screen.Yellow
		if hold.Kind == v1alpha1.HoldRendering {
			// It ends by itself.
			style = screen.Cyan
		}
		add(screen.Text(style, "  %s", holdText(hold)), 2)
	}
	if stage.Floors != nil {
		add(screen.Text(screen.Dim, "  %s", stage.Floors.Message), 3)
	}
	for _, gate := range stage.Gates {
		// One that has passed is the first to go from a full screen.
		lighterBy := 1
		if gate.PassedAfterGroup != nil {
			lighterBy = 3
		}
		add(gateRow(gate), lighterBy)
	}
	return rows
}

// fit drops the lightest rows until the rest take at most some lines.
func fit(rows []row, most int) []screen.Line {
	kept := make([]int, len(rows))
	for i := range kept {
		kept[i] = i
	}
	if len(rows) > most {
		slices.SortStableFunc(kept, func(a, b int) int { return cmp.Compare(rows[b].weight, rows[a].weight) })
		kept = kept[:max(0, most-1)]
		slices.Sort(kept)
	}
	var table [][]screen.Line
	for _, i := range kept {
		table = append(table, rows[i].cells)
	}
	if dropped := len(rows) - len(kept); dropped > 0 {
		table = append(table, []screen.Line{screen.Text(screen.Dim, "and %d more rows, which -o yaml and the dashboard have", dropped)})
	}
	return screen.Table(table)
}
