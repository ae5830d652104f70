package samples_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/samples"
	"github.com/fleetwave/fleetwave/pkg/judge"
)

const (
	header = "time,cluster,newEvents,newTotal,oldEvents,oldTotal\n"
	first  = "2026-03-02T12:01:00Z,east,1,60,2.5,5400\n"
	second = "2026-03-02T12:02:00Z,east,0,61,3,541\n"
	clean  = header + first + second
)

var spellings = map[string]string{
	"clean":        clean,
	"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
	"UTF-16":       "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
	"CR":           strings.ReplaceAll(clean, "\n", "\r"),
	"quotes":       `"` + strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(strings.TrimSpace(clean)) + `"`,
	"blank rows":   "\n,,,,,\n" + header + " \n" + first + ",,,,,\n" + second + "\n\n",
	"spaces":       strings.ReplaceAll(clean, ",", " , "),
	"unsorted":     header + second + first,
	"repeated":     clean + "2026-03-02 13:01:00+01:00,east,1.0,6E+01,2.5,5400\n",
	"other columns": "OldTotal,note,oldEvents,newTotal,newEvents,Cluster,time\n" +
		"5400,\"a, b\",2.5,60,1,east,2026-03-02T12:01:00Z\n541,,3,61,0,east,2026-03-02T12:02:00Z\n",
}

func TestASpreadsheetsFileReadsLikeACleanOne(t *testing.T) {
	at := time.Date(2026, 3, 2, 12, 1, 0, 0, time.UTC)
	for name, text := range spellings {
		NewWithT(t).Expect(samples.ReadCSV(strings.NewReader(text))).To(Equal([]samples.Row{
			{Time: at, Cluster: "east", Counts: judge.Counts{NewEvents: 1, NewTotal: 60, OldEvents: 2.5, OldTotal: 5400}},
			{Time: at.Add(time.Minute), Cluster: "east", Counts: judge.Counts{NewTotal: 61, OldEvents: 3, OldTotal: 541}},
		}), name)
	}
}

func TestABadFileIsRefusedWithItsLineAndCause(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(clean, old, replacement, 1) }
	var sparse strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&sparse, "2026-03-02T12:00:00.%04dZ,c%[1]d,0,1,0,1\n", i)
	}
	for message, text := range map[string]string{
		"there are no samples":                                    header,
		"line 1: the header has no column time":                   "Samples\n" + clean,
		"line 1: the header has no column oldTotal":               with("oldTotal", "total"),
		"line 1: the header has the column time twice":            with("\n", ",time\n"),
		"line 2: it has 7 fields, but the header has 6":           with("5400", "5,400"),
		`line 2: oldTotal "5,400" is not a number`:                with("5400", `"5,400"`),
		"with commas between":                                     strings.ReplaceAll(clean, ",", ";"),
		`line 2: oldEvents "" is not a number`:                    with("2.5", ""),
		"line 2: oldEvents is NaN":                                with("2.5", "NaN"),
		"line 2: oldTotal is infinite":                            with("5400", "+Inf"),
		"line 2: oldEvents is negative":                           with("2.5", "-1"),
		"line 3: newEvents is more than newTotal":                 with("0,61", "62,61"),
		`line 3: cluster "east" is spelled another way on line 2`: with("east", "East"),
		"line 2: cluster is empty":                                with("east", " "),
		`line 2: time "3/2/2026 12:01" is not in RFC 3339`:        with("2026-03-02T12:01:00Z", "3/2/2026 12:01"),
		`line 2, column 24: bare "`:                               with("east", `ea"st`),
		"line 4: line 2 has other counts for east":                clean + strings.Replace(first, "60", "59", 1),
		"line 1002: 1001 clusters times 1001 intervals":           header + sparse.String(),
		"larger than 32 MiB":                                      clean + strings.Repeat(" ", 32<<20),
	} {
		NewWithT(t).Expect(samples.ReadCSV(strings.NewReader(text))).Error().To(MatchError(ContainSubstring(message)))
	}
}

func FuzzWhatIsReadCanBeWrittenAndReplayed(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := samples.ReadCSV(strings.NewReader(text))
		if err != nil {
			return
		}
		g := NewWithT(t)
		var written strings.Builder
		g.Expect(samples.WriteCSV(&written, rows)).To(Succeed())
		g.Expect(samples.ReadCSV(strings.NewReader(written.String()))).To(Equal(rows))
		outcome, err := samples.Replay(rows, 1.5)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(outcome.Final().Sentence("errors")).NotTo(MatchRegexp("NaN|Inf"))
	})
}
