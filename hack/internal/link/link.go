// Package link is the network between one cluster and the hub: a TCP relay that can be cut and healed.
package link

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// The paths that control a link, by POST.
const (
	CutPath  = "/cut"
	HealPath = "/heal"
)

// Link relays connections to one address.
type Link struct {
	target string

	mu sync.Mutex
	// healed is closed while the link is whole.
	healed chan struct{}
	// sever ends the connections that were relayed since the last heal, all of which share the context whole.
	sever  context.CancelFunc
	whole  context.Context
	relays sync.WaitGroup
}

// New returns a whole link to target.
func New(target string) *Link {
	l := &Link{target: target, healed: make(chan struct{})}
	l.Heal()
	return l
}

// Cut drops every connection, and returns when no more bytes can pass.
//
// New connections then hang, as in a real partition. Refusing them would drive each client's backoff to its limit,
// and a heal would take half a minute to be noticed.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.whole == nil {
		return
	}
	l.sever()
	l.whole = nil
	l.healed = make(chan struct{})
	l.relays.Wait()
}

// Heal lets connections through again, including those that are waiting.
func (l *Link) Heal() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.whole != nil {
		return
	}
	l.whole, l.sever = context.WithCancel(context.Background())
	close(l.healed)
}

// Serve relays the connections from listener until that is closed.
func (l *Link) Serve(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			whole := l.admit()
			defer l.relays.Done()
			if err := relay(whole, conn, l.target); err != nil && !errors.Is(err, net.ErrClosed) {
				log.Printf("connection from %s: %v", conn.RemoteAddr(), err)
			}
		}()
	}
}

// admit waits until the link is whole, and counts one more relay.
func (l *Link) admit() context.Context {
	for {
		l.mu.Lock()
		whole, healed := l.whole, l.healed
		if whole != nil {
			l.relays.Add(1)
			l.mu.Unlock()
			return whole
		}
		l.mu.Unlock()
		<-healed
	}
}

func relay(ctx context.Context, from net.Conn, target string) error {
	to, err := new(net.Dialer).DialContext(ctx, "tcp", target)
	if err != nil {
		return errors.Join(err, from.Close())
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	var group errgroup.Group
	for _, ends := range [][2]net.Conn{{from, to}, {to, from}} {
		group.Go(func() error {
			defer hangUp()
			_, err := io.Copy(ends[0], ends[1])
			return err
		})
	}
	<-ctx.Done()
	return errors.Join(from.Close(), to.Close(), group.Wait())
}

// Run relays from the address listen to target, and serves /readyz and the control paths on the address control.
func Run(ctx context.Context, listen, target, control string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
	if err != nil {
		return err
	}
	link := New(target)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusOK) })
	mux.HandleFunc("POST "+CutPath, func(http.ResponseWriter, *http.Request) { link.Cut() })
	mux.HandleFunc("POST "+HealPath, func(http.ResponseWriter, *http.Request) { link.Heal() })
	server := &http.Server{Addr: control, Handler: mux, ReadHeaderTimeout: time.Minute}

	failed := make(chan error, 2)
	go func() { failed <- link.Serve(listener) }()
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	return errors.Join(err, listener.Close(), server.Close())
}
