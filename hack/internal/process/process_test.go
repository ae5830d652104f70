package process_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hack/internal/process"
)

func shell(dir, script string) process.Spec {
	return process.Spec{Name: "shell", Path: "/bin/sh", Args: []string{"-c", script}, Log: filepath.Join(dir, "shell.log")}
}

func TestAnotherTableStopsWhatOneStarted(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	g.Expect(process.Table{Dir: dir}.Start(t.Context(), shell(dir, "sleep 60 & wait"))).To(Succeed())

	table := process.Table{Dir: dir}
	g.Expect(table.Alive()).To(ConsistOf("shell"))
	g.Expect(table.Stop(t.Context(), "shell")).To(Succeed())
	g.Expect(table.Alive()).To(BeEmpty())
}

func TestAProgramThatEndsBeforeItIsReadyIsQuoted(t *testing.T) {
	dir := t.TempDir()
	spec := shell(dir, "echo cannot listen on "+process.ProbeAddress)
	spec.Probe = process.ProbeListen

	err := process.Table{Dir: dir}.Start(t.Context(), spec)
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("cannot listen on 127.0.0.1:")))
}

func TestAReusedPidIsNotSignalled(t *testing.T) {
	g := NewWithT(t)
	bystander := exec.CommandContext(t.Context(), "sleep", "60")
	bystander.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	g.Expect(bystander.Start()).To(Succeed())
	table := process.Table{Dir: t.TempDir()}
	g.Expect(os.WriteFile(filepath.Join(table.Dir, "old.pid"), []byte(strconv.Itoa(bystander.Process.Pid)), 0o600)).To(Succeed())

	g.Expect(table.Stop(t.Context(), "old")).To(Succeed())
	g.Expect(table.KillAll(t.Context())).To(Succeed())

	// The first fatal signal decides how a process ends.
	g.Expect(bystander.Process.Signal(syscall.SIGUSR1)).To(Succeed())
	g.Expect(bystander.Wait()).To(MatchError(ContainSubstring(syscall.SIGUSR1.String())))
}
