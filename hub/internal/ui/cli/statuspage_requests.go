package cli

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// requestLines shows the last answers, and then the requests that wait, in at most some rows.
func requestLines(requests *view.Requests, most int) []screen.Line {
	if requests == nil || most <= 0 {
		return nil
	}
	label := screen.Text(screen.Dim, "Asked: ")
	var lines []screen.Line
	for _, r := range requests.Recent {
		style := screen.Red
		if r.Result == v1alpha1.RequestApplied {
			style = screen.Green
		}
		asked := screen.Text(screen.Plain, "%s by %s, %s: ", r.Action, r.RequestedBy, moment(r.Time))
		lines = append(lines, slices.Concat(label, asked, screen.Text(style, "%s", r.Result), plain(": "+r.Message)))
	}
	for _, r := range requests.Pending {
		asked := screen.Text(screen.Plain, "%s by %s, %s: ", r.Action, r.RequestedBy, moment(r.Created))
		lines = append(lines, slices.Concat(label, asked, screen.Text(screen.Yellow, "no answer yet")))
	}
	lines = lines[max(0, len(lines)-most):]
	if waiting := len(requests.Pending); waiting > most {
		lines[0] = slices.Concat(label, screen.Text(screen.Yellow, "%d requests in all have no answer yet; -o yaml has them", waiting))
	}
	return lines
}
