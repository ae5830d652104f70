package tutorial

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// step is a block of the page that is fenced as sh, and the block fenced as text that may follow it.
type step struct {
	line     int
	commands []string
	shown    []string
}

func stepsOf(page string) ([]step, error) {
	var steps []step
	lines := strings.Split(page, "\n")
	for i := 0; i < len(lines); i++ {
		language, opens := strings.CutPrefix(lines[i], "```")
		if !opens {
			continue
		}
		length := slices.Index(lines[i+1:], "```")
		if length < 0 {
			return nil, fmt.Errorf("line %d: the block does not end", i+1)
		}
		block := lines[i+1 : i+1+length]
		switch {
		case language == "sh":
			steps = append(steps, step{line: i + 1, commands: block})
		case language == "text" && len(steps) > 0 && steps[len(steps)-1].shown == nil:
			steps[len(steps)-1].shown = block
		default:
			return nil, fmt.Errorf("line %d: the block is neither commands nor their output, so nothing would check it", i+1)
		}
		i += length + 1
	}
	return steps, nil
}

// varying matches what differs from run to run.
var varying = regexp.MustCompile(strings.Join([]string{
	`\b[bcdfghjklmnpqrstvwxz2456789]{10}\b`, // an attempt's ID
	`\bshop-[-a-z0-9]{5,}`,                  // a name that ends in a hash, or at random
	`[-/0-9]{10}[ T][0-9:]{8}`,              // a time
	`\b([0-9]+[ms])+\b`,                     // an age
}, "|"))

// steady returns the words of a text with what varies masked, and with one space on each side of each word.
func steady(text string) string {
	return " " + strings.Join(strings.Fields(varying.ReplaceAllString(text, "*")), " ") + " "
}

// firstMissing returns the first line that is shown but not printed, or "". The lines must come in the same order. The
// page may wrap a long line, and may leave lines out, which it marks with "...".
func firstMissing(shown []string, output string) string {
	rest := steady(output)
	for _, line := range shown {
		if line == "" || line == "..." {
			continue
		}
		_, after, found := strings.Cut(rest, steady(line))
		if !found {
			return line
		}
		rest = " " + after
	}
	return ""
}

func TestShownOutputMayDifferOnlyInIDsAndAges(t *testing.T) {
	g := NewWithT(t)
	shown := []string{"revision 2, attempt x7k2m9qv4d", "...", "shop-3fa81c20d9e7   45s   baseline"}
	g.Expect(firstMissing(shown, "revision 2, attempt bbbbbbbbbb\nmore\nshop-000000000000 2m3s baseline\n")).To(BeEmpty())
	g.Expect(firstMissing(shown, "revision 3, attempt bbbbbbbbbb\nshop-000000000000 2m3s baseline\n")).To(Equal(shown[0]))
	g.Expect(firstMissing(shown, "shop-000000000000 2m3s baseline\nrevision 2, attempt bbbbbbbbbb\n")).To(Equal(shown[2]))
}

func TestBlockThatNothingWouldCheckIsAnError(t *testing.T) {
	g := NewWithT(t)
	steps, err := stepsOf("Run:\n```sh\necho a\n```\n```text\na\n```\n")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(steps).To(Equal([]step{{line: 2, commands: []string{"echo a"}, shown: []string{"a"}}}))
	_, err = stepsOf("```bash\necho a\n```\n")
	g.Expect(err).To(MatchError(ContainSubstring("nothing would check it")))
}
