// Package screen writes text for a terminal or a pipe. All that the CLI prints goes through it, so that text from a
// cluster or a file cannot bring an escape sequence with it.
package screen

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/printers"
)

// Style is the parameter of an ANSI escape sequence.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

type span struct {
	style Style
	text  string
}

// Line is text in several styles. Lines are joined with slices.Concat.
type Line []span

// Text returns a line in which whatever is not printable has been replaced.
func Text(style Style, format string, args ...any) Line {
	return Line{{style, strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsPrint(r):
			return r
		default:
			return utf8.RuneError
		}
	}, fmt.Sprintf(format, args...))}}
}

// Width counts runes.
func (l Line) Width() (n int) {
	for _, s := range l {
		n += utf8.RuneCountInString(s.text)
	}
	return n
}

// Table aligns cells. The last of each row is not padded, and widens no column.
func Table(rows [][]Line) []Line {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], cell.Width())
		}
	}
	lines := make([]Line, len(rows))
	for r, row := range rows {
		for i, cell := range row {
			lines[r] = append(lines[r], cell...)
			if i < len(row)-1 {
				lines[r] = append(lines[r], span{text: strings.Repeat(" ", widths[i]-cell.Width()+2)})
			}
		}
	}
	return lines
}

// Header is a row of column names.
func Header(names ...string) (row []Line) {
	for _, name := range names {
		row = append(row, Text(Dim, "%s", name))
	}
	return row
}

// Screen is where lines go.
type Screen struct {
	Out   io.Writer
	Color bool
	// Width and Height are those of a terminal, or else 0.
	Width, Height int
}

// New honours NO_COLOR.
func New(out io.Writer) Screen {
	s := Screen{Out: out, Color: printers.AllowsColorOutput(out)}
	if file, isFile := out.(*os.File); isFile {
		// It fails for what is no terminal.
		s.Width, s.Height, _ = term.GetSize(int(file.Fd()))
	}
	return s
}

// Rows is how many a line takes.
func (s Screen) Rows(l Line) int {
	if s.Width <= 0 {
		return 1
	}
	return max(1, (l.Width()+s.Width-1)/s.Width)
}

// Cut shortens a line to some rows of a terminal.
func (s Screen) Cut(l Line, rows int) (cut Line) {
	if s.Rows(l) <= rows {
		return l
	}
	left := rows*s.Width - 1
	for _, part := range l {
		runes := []rune(part.text)
		runes = runes[:min(len(runes), left)]
		cut = append(cut, span{part.style, string(runes)})
		left -= len(runes)
	}
	return append(cut, span{text: "…"})
}

// Print writes lines in one go.
func (s Screen) Print(lines ...Line) error { return s.write("", lines) }

// Replace clears a terminal first. In a pipe, it leaves an empty line.
func (s Screen) Replace(lines ...Line) error {
	if s.Height > 0 {
		return s.write("\x1b[H\x1b[2J", lines)
	}
	return s.Print(append(lines, nil)...)
}

func (s Screen) write(text string, lines []Line) error {
	out := []byte(text)
	for _, line := range lines {
		for _, part := range line {
			if s.Color && part.style != Plain {
				out = fmt.Appendf(out, "\x1b[%sm%s\x1b[0m", part.style, part.text)
			} else {
				out = append(out, part.text...)
			}
		}
		out = append(out, '\n')
	}
	_, err := s.Out.Write(out)
	return err
}
