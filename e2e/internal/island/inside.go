package island

import (
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// insideName is the name under which the test binary starts itself in the namespace.
const insideName = "fleetwave-island"

func init() {
	if os.Args[0] == insideName {
		log.Fatal(inside(os.Args[1], os.Args[2], exec.Command(os.Args[3], os.Args[4:]...)))
	}
}

func inside(dir, apiServer string, gateway *exec.Cmd) error {
	if err := claimPodRange(); err != nil {
		return fmt.Errorf("making the pod range local: %w", err)
	}
	api, apiErr := net.Listen("tcp", apiServer)
	door, doorErr := net.Listen("unix", filepath.Join(dir, gatewaySocket))
	// Loopback is the only interface here.
	pods, podsErr := net.Listen("tcp", fmt.Sprint(":", PodPort))
	if err := errors.Join(apiErr, doorErr, podsErr); err != nil {
		return err
	}
	go forward(api, "unix", filepath.Join(dir, apiSocket))
	go forward(door, "tcp", fmt.Sprint("127.0.0.1:", GatewayPort))
	toPods := &httputil.ReverseProxy{Transport: through(filepath.Join(dir, podSocket)), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme = "http"
		r.Out.URL.Host = podSocket
		r.Out.Header.Set(PodHeader, r.In.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).IP.String())
	}}
	go func() { log.Fatal(http.Serve(pods, toPods)) }()
	gateway.Stdout, gateway.Stderr = os.Stdout, os.Stderr
	return gateway.Run()
}

// claimPodRange brings loopback up with the sandbox's pod range, all of which Linux then takes as its own.
func claimPodRange() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	up, upErr := unix.NewIfreq("lo")
	alias, aliasErr := unix.NewIfreq("lo:pods")
	if err := errors.Join(upErr, aliasErr); err != nil {
		return err
	}
	up.SetUint16(unix.IFF_UP)
	return errors.Join(
		unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, up),
		alias.SetInet4Addr([]byte{10, 244, 0, 1}), unix.IoctlIfreq(socket, unix.SIOCSIFADDR, alias),
		alias.SetInet4Addr([]byte{255, 255, 0, 0}), unix.IoctlIfreq(socket, unix.SIOCSIFNETMASK, alias),
		unix.Close(socket),
	)
}
