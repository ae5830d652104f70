package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

const maxStopRows = 2

// controlLines say which stop switches, policies and dependencies bear on a rollout, and who has broken the glass.
func controlLines(s screen.Screen, h view.Headline) (lines []screen.Line) {
	add := func(label string, style screen.Style, text string) {
		lines = append(lines, s.Cut(slices.Concat(screen.Text(screen.Dim, "%s", label), screen.Text(style, "%s", text)), 2))
	}
	// Those with releases that may still be moving must not be the ones that are left out.
	stops := slices.Clone(h.Suspensions)
	slices.SortStableFunc(stops, func(a, b view.Suspension) int { return cmp.Compare(b.Unconfirmed, a.Unconfirmed) })
	for _, stop := range stops[:min(len(stops), maxStopRows)] {
		style := screen.Yellow
		if stop.Unconfirmed > 0 {
			style = screen.Red
		}
		add("Stop: ", style, fmt.Sprintf("policy %s: %s", stop.Policy, stop.Message))
	}
	if glass := h.BrokenGlass; glass != nil {
		state := "broken"
		if glass.Ended {
			state = "whole again; it was broken"
		}
		add("Glass: ", screen.Yellow, fmt.Sprintf("%s by %s, %s: %s", state, glass.By, moment(glass.Time), glass.Reason))
	}
	if len(h.Policies) > 0 {
		text := view.PolicyNames(h.Policies)
		if h.Author != "" {
			text += "; the author is " + h.Author
		}
		add("Under: ", screen.Plain, text)
	}
	var others []string
	for _, other := range h.DependsOn {
		others = append(others, strings.TrimSuffix(fmt.Sprintf("%s/%s (%s)", other.Namespace, other.Name, labels.Set(other.MatchLabels)), " ()"))
	}
	if len(others) > 0 {
		add("After: ", screen.Plain, strings.Join(others, ", "))
	}
	return lines
}

// stageHoldLines tell why clusters wait in the stage of one that the status says no more of.
func stageHoldLines(r *view.Rollout, c view.Cluster) (lines []screen.Line) {
	if c.State != v1alpha1.ClusterWaiting || c.Message != "" {
		return nil
	}
	for _, hold := range r.Holds {
		mayHoldIt := slices.Contains(hold.Clusters, c.Name) || int(hold.ClusterCount) > len(hold.Clusters)
		if hold.Stage == c.Stage && view.IsControl(hold.Hold) && mayHoldIt {
			lines = append(lines, screen.Text(screen.Yellow, "  in its stage: %s", holdText(hold)))
		}
	}
	return lines
}
