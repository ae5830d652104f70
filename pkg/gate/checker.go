package gate

import (
	"context"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Checker is one gate, of any kind. Its JSON is its settings: a stored result counts only while they stay the same. So a
// new field must be omitempty and have no default in the CRD, or an upgrade would void the results of running gates.
type Checker interface {
	describe() description
	// weigh updates the gate's stored result from the board's replies, asks for the next call when that is due, and says
	// where the gate stands. It does no I/O. Board.once and Board.repeatedly are ready ways to do that.
	weigh(b *Board, result *v1alpha1.GateStatus, call Call) Verdict
	// preflight returns what would keep the gate from being run. It sends the gate's server nothing.
	preflight(ctx context.Context, c *Caller, scope Scope) error
	// call makes one try, in the background and within a timeout of its own. A Secret must be read through the endpoint,
	// which then keeps its values out of the error.
	call(ctx context.Context, c *Caller, e *endpoint, call Call) (Reply, error)
}

// description is what the board and a preview need to know of a gate.
type description struct {
	// resultType and name are those of its stored result, which is what status, reports and views show.
	resultType v1alpha1.GateType
	name       string
	// allowed is the range of a gate that measures something.
	allowed v1alpha1.MetricsRange
	// label names the gate in a verdict.
	label string
	// firstCall is the wait before its first call.
	firstCall time.Duration
	// shortestPass is how long it takes if every call is good.
	shortestPass time.Duration
}
