package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Probe says how a program shows, on its ProbeAddress, that it is ready.
type Probe string

// The kinds of probe.
const (
	ProbeNone   Probe = ""
	ProbeListen Probe = "listen"
	ProbeReadyz Probe = "readyz"
)

const (
	probeInterval = 50 * time.Millisecond
	probeTimeout  = 5 * time.Second
	readyTimeout  = 3 * time.Minute
)

func (t Table) awaitReady(ctx context.Context, record Record) error {
	var unready error
	err := wait.PollUntilContextTimeout(ctx, probeInterval, readyTimeout, true, func(ctx context.Context) (bool, error) {
		running, err := t.Running(record.Name)
		if err != nil {
			return false, err
		}
		if !running {
			return false, exited(record.Spec)
		}
		unready = record.probe(ctx)
		return unready == nil, nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("%s is not ready; see %s: %w", record.Name, record.Log, errors.Join(err, unready))
	}
	return err
}

func (r Record) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	switch r.Probe {
	case ProbeListen:
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.Address)
		if err != nil {
			return err
		}
		return conn.Close()
	case ProbeReadyz:
		return r.Call(ctx, http.MethodGet, "/readyz")
	default:
		return nil
	}
}

// Call sends a request to the program's probe address, and fails unless the answer is 200.
func (r Record) Call(ctx context.Context, method, path string) error {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+r.Address+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s with %s", r.Name, path, response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
