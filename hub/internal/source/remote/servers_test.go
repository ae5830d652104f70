package remote_test

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/remote"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

const (
	username = "robot"
	password = "s3cret-word"
)

// world is a network with a fake resolver and dialer. Ports 443 and 8443 of every name lead to one server of the test, and 80 to another.
// Both route by host and path. The allow-list is *.example.com.
type world struct {
	*WithT
	*http.ServeMux
	t       *testing.T
	fetcher remote.Fetcher
	access  remote.Access
	ca      []byte
	// resolved has the names that were looked up, and loggedIn the hosts that were sent an Authorization header.
	resolved, loggedIn sync.Map
}

func newWorld(t *testing.T) *world {
	w := &world{WithT: NewWithT(t), ServeMux: http.NewServeMux(), t: t}
	handler := http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			w.loggedIn.Store(r.Host, true)
		}
		w.ServeHTTP(out, r)
	})
	secure, plain := httptest.NewUnstartedServer(handler), httptest.NewServer(handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	t.Cleanup(secure.Close)
	t.Cleanup(plain.Close)
	servers := map[string]*httptest.Server{"192.0.2.1:443": secure, "192.0.2.1:8443": secure, "192.0.2.1:80": plain, "192.0.2.1:8080": plain}
	w.fetcher.Guard = &gate.Guard{
		Flag: "allow-source-hosts",
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			w.resolved.Store(host, true)
			if host == "unknown.example.com" {
				return nil, &net.DNSError{Name: host, Err: "no such host"}
			}
			return []netip.Addr{netip.MustParseAddr("192.0.2.1")}, nil
		},
		Dial: func(_ context.Context, network, address string) (net.Conn, error) {
			if servers[address] == nil {
				return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
			}
			return net.Dial(network, servers[address].Listener.Addr().String())
		},
	}
	w.Expect(w.fetcher.Guard.Set("*.example.com")).To(Succeed())
	w.ca = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	w.logIn(map[string]string{"username": username, "password": password + "\n"})
	return w
}

// logIn takes a Secret's data, to which it adds ca.crt.
func (w *world) logIn(values map[string]string) {
	data := map[string][]byte{"ca.crt": w.ca}
	for key, value := range values {
		data[key] = []byte(value)
	}
	login, err := remote.LoginFrom(data)
	w.Expect(err).NotTo(HaveOccurred())
	w.access.Login = login
}

func keysOf(m *sync.Map) (keys []string) {
	for key := range m.Range {
		keys = append(keys, key.(string))
	}
	return keys
}

func fault(cause source.Cause, phrase string) types.GomegaMatcher {
	return And(HaveField("Cause", cause), MatchError(ContainSubstring(phrase)), Not(MatchError(ContainSubstring(password))))
}

func errorOf(_ source.Archive, err error) error { return err }

func text(body string) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, body) }
}

// status echoes the password, as a careless server might.
func status(code int) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		http.Error(out, `{"errors": [{"code": "DENIED", "message": "`+password+`"}]}`, code)
	}
}

func redirect(to string) http.Handler { return http.RedirectHandler(to, http.StatusTemporaryRedirect) }

func needsLogin(next http.Handler) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		if name, word, _ := r.BasicAuth(); name != username || word != password {
			out.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			status(http.StatusUnauthorized)(out, r)
			return
		}
		next.ServeHTTP(out, r)
	}
}

// repeats sends a piece again and again, until the client leaves.
func repeats(piece string, pause time.Duration) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = io.WriteString(out, piece)
			_ = http.NewResponseController(out).Flush()
			time.Sleep(pause)
		}
	}
}

var (
	endless   = repeats(strings.Repeat("#", 64<<10)+"\n", 0)
	trickling = repeats("#", 10*time.Millisecond)
)

func breaksOff(out http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(out, "en")
	_ = http.NewResponseController(out).Flush()
	panic(http.ErrAbortHandler)
}
