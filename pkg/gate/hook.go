package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const defaultHookTimeout = 10 * time.Second

var hookKind = kind{
	moments: map[v1alpha1.GateType]moment{
		v1alpha1.GateType(v1alpha1.InitializeRolloutHook): moment(v1alpha1.InitializeRolloutHook),
		v1alpha1.GateType(v1alpha1.PreBatchRolloutHook):   moment(v1alpha1.PreBatchRolloutHook),
		v1alpha1.GateType(v1alpha1.PostBatchRolloutHook):  moment(v1alpha1.PostBatchRolloutHook),
		v1alpha1.GateType(v1alpha1.FinalizeRolloutHook):   moment(v1alpha1.FinalizeRolloutHook),
		v1alpha1.GateType(v1alpha1.PostGroupHook):         moment(v1alpha1.PostGroupHook),
	},
	inPlan:  func(plan *v1alpha1.RolloutPlan) field { return fieldOf(&plan.RolloutWebhooks, newHook) },
	inBatch: func(batch *v1alpha1.RolloutBatch) field { return fieldOf(&batch.BatchRolloutWebhooks, newHook) },
	inStage: func(stage *v1alpha1.FleetGates) field { return fieldOf(&stage.RolloutWebhooks, newHook) },
}

// hook is an HTTP request that must succeed once.
type hook v1alpha1.RolloutWebhook

func newHook(settings v1alpha1.RolloutWebhook) Checker { return hook(settings) }

// Notices returns calls for hooks whose replies nobody waits for.
func Notices(scope Scope, hooks []v1alpha1.RolloutWebhook) []Call {
	return setOf(hooks, newHook).Notices(scope)
}

// Payload is the JSON body of a webhook request.
type Payload struct {
	// Name and Namespace are the workload's, or from the hub, the FleetRollout's.
	Name      string            `json:"name"`
	Namespace string            `json:"namespace"`
	Phase     string            `json:"phase"`
	Metadata  map[string]string `json:"metadata,omitempty"`

	// ID is the same for repeats of one call.
	ID            string `json:"id"`
	RolloutID     string `json:"rolloutID"`
	Cluster       string `json:"cluster,omitempty"`
	RevisionName  string `json:"revisionName,omitempty"`
	AttemptNumber int64  `json:"attemptNumber,omitempty"`
	// Batch counts from 1.
	Batch int32 `json:"batch,omitempty"`

	// The hub sends the stage, the index of its decision group, and those of its clusters that have succeeded.
	Stage    string   `json:"stage,omitempty"`
	Group    *int32   `json:"group,omitempty"`
	Clusters []string `json:"clusters,omitempty"`
}

func (h hook) describe() description {
	return description{resultType: v1alpha1.GateType(h.Type), name: h.Name, label: string(h.Type) + " hook " + h.Name}
}

func (h hook) weigh(b *Board, result *v1alpha1.GateStatus, call Call) Verdict {
	return b.once(result, call)
}

func (h hook) preflight(ctx context.Context, c *Caller, scope Scope) error {
	addressErr := c.checkAddress(ctx, "url", h.URL)
	secretErr := h.prepare(ctx, c, c.newEndpoint(), scope)
	if err := errors.Join(addressErr, secretErr); err != nil {
		return fmt.Errorf("hook %s: %w", h.Name, err)
	}
	return nil
}

func (h hook) call(ctx context.Context, c *Caller, e *endpoint, call Call) (Reply, error) {
	timeout := defaultHookTimeout
	if h.Timeout != nil {
		timeout = h.Timeout.Duration
	}
	ctx, cancel := withReplyTimeout(ctx, timeout)
	defer cancel()
	if err := h.prepare(ctx, c, e, call.Scope); err != nil {
		return Reply{}, err
	}
	body, err := json.Marshal(h.payload(c.Cluster, call))
	if err != nil {
		return Reply{}, err
	}

	// A blip gets three more tries at once, after about 10, 50 and 250 ms.
	waits := backoff.NewExponentialBackOff(backoff.WithInitialInterval(10*time.Millisecond), backoff.WithMultiplier(5))
	retries := backoff.WithContext(backoff.WithMaxRetries(waits, 3), ctx)
	status, err := backoff.RetryWithData(func() (int, error) { return h.send(ctx, e, body) }, retries)
	if err != nil {
		return Reply{}, explain(ctx, err)
	}
	return Reply{Outcome: v1alpha1.GateGood, Message: fmt.Sprint("status ", status)}, nil
}

// prepare gives the endpoint the hook's headers and CA.
func (h hook) prepare(ctx context.Context, c *Caller, e *endpoint, scope Scope) error {
	if err := c.useSecret(ctx, e, scope.Namespace, h.HeadersFrom, e.addHeaders); err != nil {
		return fmt.Errorf("headersFrom: %w", err)
	}
	if err := c.useSecret(ctx, e, scope.Namespace, h.CAFrom, e.trust); err != nil {
		return fmt.Errorf("caFrom: %w", err)
	}
	return nil
}

func (h hook) payload(cluster string, call Call) Payload {
	scope := call.Scope
	payload := Payload{
		Name:      scope.Workload,
		Namespace: scope.Namespace,
		Phase:     scope.Phase,
		Metadata:  h.Metadata,
		// Every cluster and workload of a fleet shares the attempt, and so the key.
		ID:            keyOf(Scope{}, []string{call.Key, cluster, scope.Namespace, scope.Name}),
		RolloutID:     scope.ID,
		Cluster:       cluster,
		RevisionName:  scope.RevisionName,
		AttemptNumber: scope.AttemptNumber,
		Batch:         scope.Batch,
	}
	if scope.Stage != "" {
		payload.Stage = scope.Stage
		payload.Group = &scope.Group
		payload.Clusters = scope.GroupClusters
	}
	return payload
}

// send leaves the reply's body out of its error: a hook must not be a way to read from the cluster's network.
func (h hook) send(ctx context.Context, e *endpoint, body []byte) (int, error) {
	request, err := http.NewRequestWithContext(ctx, cmp.Or(h.Method, http.MethodPost), h.URL, bytes.NewReader(body))
	if err != nil {
		return 0, backoff.Permanent(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := e.client().Do(request)
	if errors.Is(err, ErrRefused) {
		return 0, backoff.Permanent(err)
	}
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return 0, backoff.Permanent(err)
	}

	status := response.StatusCode
	if h.expects(status) {
		return status, nil
	}
	err = fmt.Errorf("unexpected status %d %s", status, http.StatusText(status))
	if status < http.StatusInternalServerError {
		return status, backoff.Permanent(err)
	}
	return status, err
}

func (h hook) expects(status int) bool {
	if len(h.ExpectedStatus) == 0 {
		return status/100 == 2
	}
	return slices.Contains(h.ExpectedStatus, int32(status))
}
