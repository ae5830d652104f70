package screen_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
)

func TestATerminalGetsColourAndLinesThatFit(t *testing.T) {
	g := NewWithT(t)
	out := &strings.Builder{}
	line := slices.Concat(screen.Text(screen.Red, "één"), screen.Text(screen.Plain, " two\x1b three"))
	terminal := screen.Screen{Out: out, Color: true, Width: 9, Height: 24}
	g.Expect(terminal.Rows(line)).To(Equal(2))
	g.Expect(terminal.Print(terminal.Cut(line, 1))).To(Succeed())
	g.Expect(out.String()).To(Equal("\x1b[31méén\x1b[0m two\ufffd…\n"))

	out.Reset()
	pipe := screen.New(out)
	g.Expect(pipe.Print(pipe.Cut(line, 1))).To(Succeed())
	g.Expect(out.String()).To(Equal("één two\ufffd three\n"))
}
