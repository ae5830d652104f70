package fault

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"
)

// Program is one that runs again whenever it ends, as in a pod.
type Program struct {
	Name, Path string
	Args       []string
	// Kubeconfigs has the real one for each flag that takes one.
	Kubeconfigs map[string]string
	// Dir gets the log, and the kubeconfigs of the proxies.
	Dir  string
	Trap *Trap
	// Killed is called before a program that was killed runs again.
	Killed func()

	servers []*httptest.Server
	process atomic.Pointer[os.Process]
	// skew is in force, and nextSkew will be from the next start.
	skew, nextSkew atomic.Int64
	quits          atomic.Int32
}

// Start runs it until stop is called.
func (p *Program) Start() (stop func(), err error) {
	args := p.Args
	for flag, kubeconfig := range p.Kubeconfigs {
		path := filepath.Join(p.Dir, p.Name+flag)
		if err := p.proxy(kubeconfig, path); err != nil {
			return nil, err
		}
		args = append(args, flag, path)
	}
	log, err := os.OpenFile(filepath.Join(p.Dir, p.Name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer log.Close()
		for ctx.Err() == nil {
			fmt.Fprintln(log, "ended:", p.runOnce(ctx, args, log))
		}
	}()
	return func() {
		cancel()
		<-ended
		for _, server := range p.servers {
			server.CloseClientConnections()
			server.Close()
		}
		p.servers = nil
	}, nil
}

func (p *Program) runOnce(ctx context.Context, args []string, log *os.File) error {
	command := exec.CommandContext(ctx, p.Path, args...)
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	p.skew.Store(p.nextSkew.Load())
	err := command.Start()
	if err == nil {
		p.process.Store(command.Process)
		err = command.Wait()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && !exit.Exited() {
		p.Killed()
	} else if ctx.Err() == nil {
		p.quits.Add(1)
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

// Kill gives it no time to finish anything.
func (p *Program) Kill() {
	if process := p.process.Load(); process != nil {
		// It fails for one that has ended already.
		_ = process.Kill()
	}
}

// Skew starts it again with a clock that is fast, or with a negative duration slow.
func (p *Program) Skew(by time.Duration) {
	p.nextSkew.Store(int64(by))
	p.Kill()
}

// Quits returns how often it has ended by itself.
func (p *Program) Quits() int { return int(p.quits.Load()) }
