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

var (
	sourceStyles = map[v1alpha1.SourceState]screen.Style{
		v1alpha1.SourceResolving: screen.Cyan, v1alpha1.SourceQueued: screen.Yellow, v1alpha1.SourceFailed: screen.Red,
	}
	generatedWords = map[v1alpha1.GeneratedValue]string{
		v1alpha1.ValueFirst: "made up for the first time", v1alpha1.ValueKept: "made up earlier, and kept", v1alpha1.ValueChanged: "made up anew",
	}
)

// sourceLines are for the status page. The source may be nil.
func sourceLines(s screen.Screen, source *view.Source) (lines []screen.Line) {
	if source == nil {
		return nil
	}
	add := func(label string, parts ...screen.Line) {
		lines = append(lines, s.Cut(append(screen.Text(screen.Dim, "%s", label), slices.Concat(parts...)...), 1))
	}
	var state screen.Line
	if style, notable := sourceStyles[source.State]; notable {
		state = screen.Text(style, "%s  ", strings.TrimSuffix(string(source.State)+": "+source.Cause, ": "))
	}
	named := strings.Join(strings.Fields(source.Address+" "+source.Version+" "+shortDigest(source.Digest)), " ")
	add("From: ", state, plain(strings.Join(slices.DeleteFunc(append([]string{named}, source.Reads...), isEmpty), ", ")))
	if len(source.Generated) > 0 {
		text := generatedText(source.Generated[0])
		if more := len(source.Generated) - 1; more > 0 {
			text += fmt.Sprintf("; -o yaml has %d more", more)
		}
		add("Made: ", plain(text))
	}
	return lines
}

func isEmpty(text string) bool { return text == "" }

// sourceSection is for a plan.
func sourceSection(source *view.Source) (lines []screen.Line) {
	add := func(style screen.Style, text string) {
		if text := strings.TrimSpace(text); text != "" {
			lines = append(lines, screen.Text(style, "  %s", text))
		}
	}
	add(screen.Plain, source.Address+" "+source.Version)
	add(screen.Plain, source.Digest)
	for _, object := range source.Reads {
		add(screen.Plain, "reads "+object)
	}
	if source.Message != "" {
		add(screen.Yellow, "Not resolved, so its manifests are not checked: "+source.Message)
	}
	for _, note := range source.Notes {
		add(screen.Plain, note)
	}
	for _, field := range source.Generated {
		add(map[v1alpha1.GeneratedValue]screen.Style{v1alpha1.ValueChanged: screen.Yellow}[field.Value], generatedText(field))
	}
	return lines
}

func generatedText(field v1alpha1.GeneratedField) string {
	return fmt.Sprintf("%s: %s is %s", field.Object, cmp.Or(field.Path, "its name"), generatedWords[field.Value])
}

func shortDigest(digest string) string {
	return digest[:min(len(digest), len("sha256:")+12)]
}
