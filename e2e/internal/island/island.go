// Package island runs a gateway in a network namespace that has no route out, and in which every pod address is local.
// Three Unix sockets cross its border: to the API server, to whatever answers for the pods, and in to the gateway.
package island

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/fleetwave/fleetwave/e2e/internal/program"
)

// The addresses inside.
const (
	GatewayPort = 8000
	PodPort     = 8080
	// PodHeader holds the pod address that the gateway dialled.
	PodHeader = "Dialled-Pod"
)

const apiSocket, podSocket, gatewaySocket = "api", "pods", "gateway"

// ErrNoNamespace means that this machine does not let the user make one.
var ErrNoNamespace = errors.New("cannot make a network namespace")

// Island is what to run. Dir is for the sockets, and APIServer is a loopback address, which is the same inside.
type Island struct {
	Dir, APIServer string
	Pods           http.Handler
	Gateway        *exec.Cmd
	Log            io.Writer
}

// Start runs the gateway until stop is called.
func (i Island) Start() (stop func(), err error) {
	api, err := net.Listen("unix", filepath.Join(i.Dir, apiSocket))
	if err != nil {
		return nil, err
	}
	go forward(api, "tcp", i.APIServer)
	pods := &httptest.Server{Config: &http.Server{Handler: i.Pods}}
	pods.Listener, err = net.Listen("unix", filepath.Join(i.Dir, podSocket))
	if err != nil {
		return nil, err
	}
	pods.Start()

	// The user namespace spares the need for root, and the PID namespace ends the gateway with its parent.
	inside := exec.Command("/proc/self/exe", append([]string{i.Dir, i.APIServer}, i.Gateway.Args...)...)
	inside.Args[0] = insideName
	inside.Env = i.Gateway.Env
	inside.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	end, err := program.Start(inside, i.Log)
	if err != nil {
		pods.Close()
		return nil, errors.Join(fmt.Errorf("%w: %w", ErrNoNamespace, err), api.Close())
	}
	return func() {
		end()
		pods.Close()
		_ = api.Close()
	}, nil
}

// Client sends every request to the gateway, whatever its host.
func (i Island) Client() *http.Client {
	return &http.Client{Transport: through(filepath.Join(i.Dir, gatewaySocket))}
}

func through(socket string) *http.Transport {
	return &http.Transport{MaxIdleConnsPerHost: 16, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
}

// forward joins each connection to a new one, until the listener is closed. The peers see any error as a closed connection.
func forward(from net.Listener, network, address string) {
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	for {
		near, err := from.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial(network, address)
		if err != nil {
			_ = near.Close()
			continue
		}
		go pipe(near, far)
		go pipe(far, near)
	}
}
