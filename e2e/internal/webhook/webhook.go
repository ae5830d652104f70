// Package webhook receives the calls of webhook gates.
package webhook

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// Receiver is a webhook server. It answers /forbidden with 403, and /silent never.
type Receiver struct {
	*httptest.Server
	mu    sync.Mutex
	calls []Call
	// Refused is a cluster that gets 403 on any path.
	Refused atomic.Value
}

// Call is one request to a Receiver.
type Call struct {
	gate.Payload
	Token string
	At    time.Time
}

// NewReceiver runs one until the spec ends.
func NewReceiver() *Receiver {
	r := &Receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		defer GinkgoRecover()
		call := Call{Token: request.Header.Get("Authorization"), At: time.Now()}
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return
		}
		Expect(json.Unmarshal(body, &call.Payload)).To(Succeed())
		r.mu.Lock()
		r.calls = append(r.calls, call)
		r.mu.Unlock()
		switch path := request.URL.Path; {
		case path == "/forbidden", call.Cluster == r.Refused.Load():
			w.WriteHeader(http.StatusForbidden)
		case path == "/silent":
			<-request.Context().Done()
		}
	}))
	DeferCleanup(func() {
		r.CloseClientConnections()
		r.Close()
	})
	return r
}

// Received returns the calls so far.
func (r *Receiver) Received() []Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

// Phases returns the phase and the batch of each call so far.
func (r *Receiver) Phases() (phases []string) {
	for _, call := range r.Received() {
		phases = append(phases, fmt.Sprint(call.Phase, " ", call.Batch))
	}
	return phases
}

// Hook returns a gate that calls a path, and has its name.
func (r *Receiver) Hook(hookType v1alpha1.HookType, path string) v1alpha1.RolloutWebhook {
	return v1alpha1.RolloutWebhook{Type: hookType, Name: path, URL: r.URL + "/" + path}
}
