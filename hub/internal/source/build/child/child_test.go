package child

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

func TestMain(m *testing.M) {
	Serve(func(order string) (string, error) {
		switch order {
		case "environment":
			fmt.Println("noise")
			return fmt.Sprint(os.Environ()), nil
		case "flood":
			return strings.Repeat("x", 2<<20), nil
		case "panic":
			panic("hunter2")
		case "be killed":
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
		case "fail":
			return "", errors.New("no luck")
		}
		time.Sleep(time.Minute)
		return "", nil
	})
	os.Exit(m.Run())
}

var roomy = Limits{Time: time.Minute, Memory: 256 << 20, Answer: 1 << 20}

func TestAChildHasNoEnvironment(t *testing.T) {
	t.Setenv("TOKEN", "hunter2")
	NewWithT(t).Expect(Run[string, string](t.Context(), "", roomy, "environment")).To(Equal("[]"))
}

func TestOnlyWhatTheBuildDidIsAFault(t *testing.T) {
	for order, want := range map[string]source.Cause{"flood": source.OverLimit, "panic": source.BuildFailed, "be killed": "", "fail": ""} {
		t.Run(order, func(t *testing.T) {
			g := NewWithT(t)
			_, err := Run[string, string](t.Context(), "", roomy, order)
			g.Expect(err).To(MatchError(Not(ContainSubstring("hunter2"))))
			var cause source.Cause
			if fault, isFault := errors.AsType[*source.Fault](err); isFault {
				cause = fault.Cause
			}
			g.Expect(cause).To(Equal(want))
		})
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	program := filepath.Join(t.TempDir(), "fleetwave")
	_, err := Run[string, string](t.Context(), program, roomy, "environment")
	NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring("is missing"), ContainSubstring(program))))
}

func TestABuildEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := Run[string, string](ctx, "", roomy, "sleep")
	NewWithT(t).Expect(err).To(MatchError(context.DeadlineExceeded))
}

// The system closes the pipes of a parent that dies, however it does.
func TestAChildEndsWithItsParentsPipe(t *testing.T) {
	g := NewWithT(t)
	command, stdin, _, err := start(t.Context(), "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(gob.NewEncoder(stdin).Encode(task[string]{Memory: roomy.Memory, Input: "sleep"})).To(Succeed())
	g.Expect(stdin.Close()).To(Succeed())
	g.Expect(command.Wait()).NotTo(Succeed())
	g.Expect(command.ProcessState.ExitCode()).To(Equal(exitCutOff))
}

func TestTheParentSeesMemoryThatIsFilled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /proc")
	}
	filled := strings.Repeat("x", 32<<20)
	NewWithT(t).Expect(residentBytes(os.Getpid())).To(BeNumerically(">", len(filled)))
	runtime.KeepAlive(filled)
}
