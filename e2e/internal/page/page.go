// Package page follows a page of the docs as a reader would: it runs the page's commands in one shell, and compares what
// they print with what the page shows.
package page

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A comment that begins with this line has commands that the reader does not see, such as those that break something.
const hiddenOpening = "<!-- sh"

// step is a block of commands, and the block fenced as text that may follow it.
type step struct {
	line     int
	commands []string
	shown    []string
}

func stepsOf(page string) ([]step, error) {
	var steps []step
	lines := strings.Split(page, "\n")
	for i := 0; i < len(lines); i++ {
		language, closing := opening(lines[i])
		if closing == "" {
			continue
		}
		length := slices.Index(lines[i+1:], closing)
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

// opening returns the language of the block that a line opens, and the line that closes it. Both are "" if it opens none.
func opening(line string) (language, closing string) {
	if line == hiddenOpening {
		return "sh", "-->"
	}
	if language, fenced := strings.CutPrefix(line, "```"); fenced {
		return language, "```"
	}
	return "", ""
}

// varying matches what differs from run to run.
var varying = regexp.MustCompile(strings.Join([]string{
	`\b[bcdfghjklmnpqrstvwxz2456789]{10}\b`,                        // an attempt's ID
	`(-([0-9a-f]{8,}|[bcdfghjklmnpqrstvwxz2456789]{5,10})\b){1,2}`, // the end of a name, if it is a hash or random
	`[-/0-9]{10}[ T][0-9:]{8}`,                                     // a time
	`\b([0-9]+[ms])+\b`,                                            // an age
}, "|"))

// steady returns the words of a text with what varies masked, and with one space on each side of each word.
func steady(text string) string {
	return " " + strings.Join(strings.Fields(varying.ReplaceAllString(text, "*")), " ") + " "
}

// firstMissing returns the first line that is shown but not printed, or "". The lines must come in the same order. The
// page may wrap a long line, and may leave lines or words out, which it marks with the word "...".
func firstMissing(shown []string, output string) string {
	rest := steady(output)
	for _, line := range shown {
		for part := range strings.SplitSeq(" "+line+" ", " ... ") {
			if strings.TrimSpace(part) == "" {
				continue
			}
			_, after, found := strings.Cut(rest, steady(part))
			if !found {
				return line
			}
			rest = " " + after
		}
	}
	return ""
}
