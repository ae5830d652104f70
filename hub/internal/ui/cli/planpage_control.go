package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/preview"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

func policyPlanPage(p *preview.Plan) []screen.Line {
	title := fmt.Sprintf("%s %s is valid", p.Kind, p.Name)
	if p.Selects != nil {
		title += fmt.Sprintf(", and selects %d of %s", p.Selects.Clusters, wording.Counted(p.Selects.OutOf, "cluster"))
	}
	page := []screen.Line{screen.Text(screen.Bold, "%s", title)}
	for _, warning := range p.Warnings {
		page = append(page, screen.Text(screen.Yellow, "Warning: %s", warning))
	}
	return page
}

func floorLines(stage preview.Stage) []screen.Line {
	text := view.FloorsText(stage.Floors)
	if text == "" {
		return nil
	}
	return []screen.Line{screen.Text(screen.Plain, "  Under %s it needs %s.", view.PolicyNames(stage.Floors.Policies), text)}
}

func dependencyLines(dependencies []preview.Dependency) (lines []screen.Line) {
	for _, d := range dependencies {
		title := d.Namespace + "/" + d.Name
		if len(d.MatchLabels) > 0 {
			title += " with " + labels.Set(d.MatchLabels).String()
		}
		if d.InFiles {
			title += ", in these files"
		}
		switch {
		case d.Unknown != "":
			title += ": its state is not known, since " + d.Unknown
		case d.Succeeded > 0:
			title += ": has succeeded in " + wording.Counted(d.Succeeded, "cluster")
		}
		lines = append(lines, plain("  "+title))
		for _, wait := range d.Waits {
			lines = append(lines, screen.Text(screen.Yellow, "    %s", waitText(wait)))
		}
	}
	return lines
}

func waitText(wait preview.Wait) string {
	return cmp.Or(wording.Few(wait.Clusters), "every cluster") + ": " + wait.Cause
}

func timesTitle(p *preview.Plan, zone *time.Location) string {
	title := fmt.Sprintf("Earliest times in %s, for an attempt that begins now", zone)
	if len(p.Policies) > 0 {
		title += " under " + view.PolicyNames(p.Policies)
	}
	return title
}

func timesLines(p *preview.Plan, zone *time.Location) []screen.Line {
	if p.Times.Rollback {
		return []screen.Line{plain("  At once: going back to the last completed revision is a rollback, which no policy or dependency delays.")}
	}
	c := clock{zone: zone, now: p.Times.From.Time}
	var rows [][]screen.Line
	for _, stage := range p.Stages {
		for i, w := range stage.Waves {
			rows = append(rows, []screen.Line{screen.Text(screen.Plain, "  %s, wave %d", stage.Name, i+1), plain(startText(w, c))})
			for _, stuck := range w.Stuck {
				rows = append(rows, []screen.Line{nil, screen.Text(screen.Yellow, "%s", waitText(stuck))})
			}
		}
	}
	finish := screen.Text(screen.Yellow, "no time: %s", p.Times.NoFinish)
	if p.Times.EarliestFinish != nil {
		finish = plain(c.tell(p.Times.EarliestFinish.Time))
	}
	rows = append(rows, []screen.Line{plain("  finish"), finish})
	without := "starting pods, approvals, the slots that other rollouts take, and the progress of those on the hub"
	if p.Times.Partial {
		without += "; nor the policies that could not be taken into account"
	}
	return append(screen.Table(rows), screen.Text(screen.Dim, "  Not counted: %s.", without))
}

func startText(w preview.Wave, c clock) string {
	if w.EarliestStart == nil {
		return "no time"
	}
	text := c.tell(w.EarliestStart.Time)
	if w.LastStart != nil && c.tell(w.LastStart.Time) != text {
		text += ", and its last cluster " + c.tell(w.LastStart.Time)
	}
	if len(w.DelayedBy) > 0 {
		text += "; waits for " + strings.Join(w.DelayedBy, " and ")
	}
	return text
}
