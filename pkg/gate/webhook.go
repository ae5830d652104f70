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

func (c *Caller) prepareHook(ctx context.Context, e *endpoint, scope Scope, hook v1alpha1.RolloutWebhook) error {
	if err := c.useSecret(ctx, e, scope.Namespace, hook.HeadersFrom, e.addHeaders); err != nil {
		return fmt.Errorf("headersFrom: %w", err)
	}
	if err := c.useSecret(ctx, e, scope.Namespace, hook.CAFrom, e.trust); err != nil {
		return fmt.Errorf("caFrom: %w", err)
	}
	return nil
}

func (c *Caller) callHook(ctx context.Context, e *endpoint, call Call) (Reply, error) {
	hook, scope, timeout := call.Hooks[0], call.Scope, defaultHookTimeout
	if hook.Timeout != nil {
		timeout = hook.Timeout.Duration
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no whole reply within %s", timeout))
	defer cancel()
	if err := c.prepareHook(ctx, e, scope, hook); err != nil {
		return Reply{}, err
	}
	payload := Payload{
		Name: scope.Workload, Namespace: scope.Namespace, Phase: scope.Phase, Metadata: hook.Metadata,
		// Every cluster and workload of a fleet shares the attempt, and so the key.
		ID:        keyOf(Scope{}, []string{call.Key, c.Cluster, scope.Namespace, scope.Name}),
		RolloutID: scope.ID, Cluster: c.Cluster, RevisionName: scope.RevisionName, AttemptNumber: scope.AttemptNumber, Batch: scope.Batch,
	}
	if scope.Stage != "" {
		payload.Stage, payload.Group, payload.Clusters = scope.Stage, &scope.Group, scope.GroupClusters
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return Reply{}, err
	}

	// A blip gets three more tries at once, after about 10, 50 and 250 ms.
	quickly := backoff.WithMaxRetries(backoff.NewExponentialBackOff(backoff.WithInitialInterval(10*time.Millisecond), backoff.WithMultiplier(5)), 3)
	status, err := backoff.RetryWithData(func() (int, error) { return e.send(ctx, hook, body) }, backoff.WithContext(quickly, ctx))
	return Reply{Outcome: v1alpha1.GateGood, Message: fmt.Sprint("status ", status)}, explain(ctx, err)
}

// send leaves the reply's body out of its error: a hook must not be a way to read from the cluster's network.
func (e *endpoint) send(ctx context.Context, hook v1alpha1.RolloutWebhook, body []byte) (int, error) {
	request, err := http.NewRequestWithContext(ctx, cmp.Or(hook.Method, http.MethodPost), hook.URL, bytes.NewReader(body))
	if err != nil {
		return 0, backoff.Permanent(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := e.client().Do(request)
	if errors.Is(err, errRefused) {
		return 0, backoff.Permanent(err)
	} else if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return 0, backoff.Permanent(err)
	}

	status := response.StatusCode
	if slices.Contains(hook.ExpectedStatus, int32(status)) || len(hook.ExpectedStatus) == 0 && status/100 == 2 {
		return status, nil
	}
	if err = fmt.Errorf("unexpected status %d %s", status, http.StatusText(status)); status < http.StatusInternalServerError {
		err = backoff.Permanent(err)
	}
	return status, err
}
