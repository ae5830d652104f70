package unstable

import (
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

// settingOf returns what a line such as "password: x" or "password=x" sets, or nothing.
func settingOf(line string) string {
	return line[:strings.IndexAny(line, ":=")+1]
}

// madeUpLines returns the lines in which two renderings of a file differ. It returns none unless each sets the same thing in both.
func madeUpLines(a, b string) (numbers []int) {
	ours, theirs := strings.Split(a, "\n"), strings.Split(b, "\n")
	if len(ours) == 1 || len(ours) != len(theirs) {
		return nil
	}
	for i := range ours {
		switch {
		case ours[i] == theirs[i]:
		case settingOf(ours[i]) == "" || settingOf(ours[i]) != settingOf(theirs[i]):
			return nil
		default:
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// withFirstLines returns the current file, with the first one's line for each made-up setting that both have.
func (f Field) withFirstLines(first, current string) (string, error) {
	before, after := strings.Split(first, "\n"), strings.Split(current, "\n")
	for _, number := range f.Lines {
		setting := settingOf(after[number])
		switch was, is := linesThatSet(before, setting), linesThatSet(after, setting); {
		case len(was) == len(is):
			after[number] = before[was[slices.Index(is, number)]]
		case len(was) > 0:
			return "", source.Faultf(source.BuildFailed,
				"%s: line %d is made up, and it is unclear which earlier line it stands for; give the chart that value", f, number+1)
		}
	}
	return strings.Join(after, "\n"), nil
}

func linesThatSet(lines []string, setting string) (numbers []int) {
	for i, line := range lines {
		if settingOf(line) == setting {
			numbers = append(numbers, i)
		}
	}
	return numbers
}
