package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/samples"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/pkg/judge"
)

// judgement is what judge prints with -o. All after the times is as of the verdict.
type judgement struct {
	Verdict  judge.Verdict `json:"verdict"`
	PassedAt *time.Time    `json:"passedAt"`
	FailedAt *time.Time    `json:"failedAt"`
	Message  string        `json:"message"`
	Ratio    *float64      `json:"ratio"`
	judge.Counts
	Clusters     int      `json:"clusters"`
	Heaviest     []string `json:"heaviest,omitempty"`
	MoreRequests float64  `json:"moreRequests,omitempty"`
}

type judgeFlags struct {
	file, save, name string
	tolerance        float64
	source           samples.Source
}

func (a *App) judgeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "judge (-f FILE | --prometheus URL ...)", Short: "Compare new pods with old ones, on samples from the past", Args: between(0, 0),
	}
	var f judgeFlags
	flags := command.Flags()
	flags.StringVarP(&f.file, "filename", "f", "", "A CSV `file` with time,cluster,newEvents,newTotal,oldEvents,oldTotal, or - for stdin")
	flags.Float64Var(&f.tolerance, "tolerance", 1.5, "This many `times` the old pods' rate is still fine")
	flags.StringVar(&f.name, "name", "errors", "What the events are, as a `word` for the verdict")
	flags.StringVar(&f.source.Address, "prometheus", "", "Take the samples from the server at this `URL`")
	flags.StringVar(&f.source.Events, "events", "", "The `query` that counts events, with {{ pods }} and {{ interval }}")
	flags.StringVar(&f.source.Total, "total", "", "The `query` that counts all requests, with {{ pods }} and {{ interval }}")
	flags.StringVar(&f.source.NewPods, "new-pods", "", "A regular `expression` for the new pods' names")
	flags.StringVar(&f.source.OldPods, "old-pods", "", "A regular `expression` for the old pods' names")
	flags.TimeVar(&f.source.Start, "start", time.Time{}, []string{time.RFC3339}, "When the first interval starts, in RFC 3339")
	flags.TimeVar(&f.source.End, "end", time.Time{}, []string{time.RFC3339}, "When the last interval ends, in RFC 3339")
	flags.DurationVar(&f.source.Interval, "interval", time.Minute, "The length of one interval of --prometheus")
	flags.StringVar(&f.source.ClusterLabel, "cluster-label", "cluster", "The `label` that names a series' cluster")
	flags.StringVar(&f.save, "save", "", "Also write the samples of --prometheus to this CSV `file`")
	command.MarkFlagsRequiredTogether("prometheus", "events", "total", "new-pods", "old-pods", "start", "end")
	for _, other := range []string{"prometheus", "interval", "cluster-label", "save"} {
		command.MarkFlagsMutuallyExclusive("filename", other)
	}
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := (judge.Test{Tolerance: f.tolerance}).Validate(); err != nil {
			return fmt.Errorf("--%w", err)
		}
		rows, err := f.rows(command.Context(), a)
		if err != nil {
			return err
		}
		outcome, err := samples.Replay(rows, f.tolerance)
		if err != nil {
			return err
		}
		return show(a, judgementOf(outcome, f.name), func(screen.Screen) []screen.Line { return judgeLines(outcome, f.name) })
	}
	return a.withOutput(command)
}

func (f *judgeFlags) rows(ctx context.Context, a *App) ([]samples.Row, error) {
	switch {
	case f.source.Address != "":
		return f.fetch(ctx, a)
	case f.file == "":
		return nil, errors.New("give -f with a CSV file or - for stdin, or else --prometheus")
	case f.file == "-":
		return samples.ReadCSV(a.In)
	}
	file, err := os.Open(f.file)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := samples.ReadCSV(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.file, err)
	}
	return rows, nil
}

func (f *judgeFlags) fetch(ctx context.Context, a *App) ([]samples.Row, error) {
	rows, err := f.source.Fetch(ctx, a.warn)
	if err != nil || f.save == "" {
		return rows, err
	}
	var text bytes.Buffer
	if err := samples.WriteCSV(&text, rows); err != nil {
		return nil, err
	}
	return rows, os.WriteFile(f.save, text.Bytes(), 0o666)
}

func judgementOf(outcome samples.Outcome, name string) judgement {
	final := outcome.Final()
	j := judgement{
		Verdict: final.Verdict, Message: final.Sentence(name), Counts: final.Counts,
		Clusters: final.Clusters, Heaviest: final.Heaviest, MoreRequests: final.MoreRequests,
	}
	if ratio, known := final.Ratio(); known {
		j.Ratio = &ratio
	}
	if outcome.Passed != nil {
		j.PassedAt = &outcome.Passed.At
	}
	if outcome.Failed != nil {
		j.FailedAt = &outcome.Failed.At
	}
	return j
}

func judgeLines(outcome samples.Outcome, name string) []screen.Line {
	final := outcome.Final()
	at := func(m samples.Moment) string { return m.At.Format(time.RFC3339Nano) }
	lines := []screen.Line{plain(string(final.Verdict) + " at " + at(final)), plain(final.Sentence(name))}
	if final.Clusters > 1 && len(final.Heaviest) > 0 {
		lines = append(lines, plain("Clusters that weigh most: "+strings.Join(final.Heaviest, ", ")))
	}
	if outcome.Passed != nil && outcome.Failed != nil {
		lines = append(lines, plain("It had passed at "+at(*outcome.Passed)))
	} else if outcome.Passed != nil {
		lines = append(lines, plain("It had not failed by the last interval, at "+at(outcome.Last)))
	}
	return lines
}
