package promise

import (
	"context"
	"net"
	"net/rpc"
	"slices"
	"time"
)

// Serve answers Clients on a Unix socket, until ctx ends.
func (w *Watcher) Serve(ctx context.Context, socket string) error {
	server := rpc.NewServer()
	if err := server.RegisterName("Watcher", service{ctx, w}); err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go server.ServeConn(connection)
		}
	}()
	return nil
}

// service has the far end of each of Client's methods, in the form that net/rpc asks for.
type service struct {
	ctx context.Context
	w   *Watcher
}

// none is the reply to a call that only tells the watcher something.
type none = struct{}

// Notice is what a Client says of a workload.
type Notice struct {
	Of    Workload
	Image string
	Nodes int
}

func (s service) Excuse(n Notice, _ *none) error {
	return s.w.caughtUp(s.ctx, func() { s.w.workload(n.Of).excusedAt = time.Now() })
}

func (s service) Aborting(n Notice, _ *none) error {
	return s.w.caughtUp(s.ctx, func() { s.w.workload(n.Of).aborted = n.Image })
}

func (s service) Cramp(n Notice, _ *none) error {
	return s.w.caughtUp(s.ctx, func() { s.w.workload(n.Of).cramped = true })
}

func (s service) Discount(n Notice, _ *none) error {
	return s.w.caughtUp(s.ctx, func() { s.w.workload(n.Of).discount = n.Nodes })
}

func (s service) Restoring(restoring bool, _ *none) error {
	return s.w.caughtUp(s.ctx, func() { s.w.restoring = restoring })
}

func (s service) History(of Workload, history *History) error {
	return s.w.caughtUp(s.ctx, func() { *history = s.w.workload(of).history })
}

func (s service) Flights(namespace string, flights *Flights) error {
	return s.w.caughtUp(s.ctx, func() { *flights = s.w.flightsIn(namespace) })
}

func (s service) Breaches(subjects []string, texts *[]string) error {
	return s.w.caughtUp(s.ctx, func() {
		var others []breach
		for _, b := range s.w.breaches {
			if slices.Contains(subjects, b.subject) {
				*texts = append(*texts, b.text)
			} else {
				others = append(others, b)
			}
		}
		s.w.breaches = others
	})
}
