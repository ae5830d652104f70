package operate_test

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/operate"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// These tests play the controller's part themselves, so that they can choose the moment of each of its writes.
// hub/internal/controller gives the same actions to the real one.

var (
	store        = client.ObjectKey{Namespace: "apps", Name: "store"}
	errForbidden = apierrors.NewForbidden(schema.GroupResource{Resource: "things"}, "", errors.New("no role allows it"))
	errAway      = errors.New("connection reset")
)

// hub is an API server with the rollout apps/store at attempt "two". Its hooks run inside the calls of the user alice.
type hub struct {
	*WithT
	ctx context.Context
	// stored is the same server without the hooks.
	stored client.WithWatch
	// An error from a hook fails the call.
	beforeGet, beforeWrite, afterWrite, beforeDelete func(client.Object) error
	// timeout of 0 makes a wait look once.
	timeout  time.Duration
	warnings []error
}

func newHub(t *testing.T, others ...client.Object) *hub {
	g := NewWithT(t)
	scheme := runtime.NewScheme()
	g.Expect(errors.Join(v1alpha1.AddToScheme(scheme), clusterv1.Install(scheme), clusterv1beta1.Install(scheme))).To(Succeed())
	rollout := fixture.Releasing(fixture.Deployment("v2"))
	rollout.UID = "store-uid"
	rollout.Status.RevisionAttempt = v1alpha1.RevisionAttempt{Revision: 2, RevisionName: "v2", Attempt: v1alpha1.Attempt{Number: 2, ID: "two"}}
	rollout.Status.Requests = &v1alpha1.RequestLog{Answered: 7}
	setReason(rollout, v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing)
	stored := fake.NewClientBuilder().WithScheme(scheme).WithObjects(rollout).WithObjects(others...).Build()
	return &hub{WithT: g, ctx: t.Context(), stored: stored}
}

func setReason(rollout *v1alpha1.FleetRollout, state, reason string) {
	condition.Set(&rollout.Status.Conditions, rollout.Generation, state, reason, "as it is")
}

func call(hook func(client.Object) error, object client.Object) error {
	if hook == nil {
		return nil
	}
	return hook(object)
}

func (h *hub) write(object client.Object, do func() error) error {
	if err := call(h.beforeWrite, object); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return call(h.afterWrite, object)
}

func (h *hub) operator() operate.Operator {
	hooked := interceptor.NewClient(h.stored, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
			if err := errors.Join(ctx.Err(), call(h.beforeGet, object)); err != nil {
				return err
			}
			return c.Get(ctx, key, object)
		},
		Create: func(ctx context.Context, c client.WithWatch, object client.Object, _ ...client.CreateOption) error {
			if review, isReview := object.(*authenticationv1.SelfSubjectReview); isReview {
				review.Status.UserInfo.Username = "alice"
				return nil
			}
			object.SetUID(uuid.NewUUID())
			return h.write(object, func() error { return c.Create(ctx, object) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
			return h.write(object, func() error { return c.Patch(ctx, object, patch) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.DeleteOption) error {
			if err := errors.Join(ctx.Err(), call(h.beforeDelete, object)); err != nil {
				return err
			}
			return c.Delete(ctx, object, options...)
		},
	})
	return operate.Operator{Client: hooked, Timeout: h.timeout, Warn: func(err error) { h.warnings = append(h.warnings, err) }}
}

func (h *hub) give(order operate.Order) operate.Result {
	result, err := h.operator().Give(h.ctx, store, order)
	h.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return result
}

func (h *hub) rollout() *v1alpha1.FleetRollout {
	rollout := &v1alpha1.FleetRollout{}
	h.Expect(h.stored.Get(context.Background(), store, rollout)).To(Succeed())
	return rollout
}

func (h *hub) edit(change func(*v1alpha1.FleetRollout)) {
	rollout := h.rollout()
	change(rollout)
	h.Expect(h.stored.Update(context.Background(), rollout)).To(Succeed())
}

// editing returns a hook that changes the rollout, the first time that it is called.
func (h *hub) editing(change func(*v1alpha1.FleetRollout)) func(client.Object) error {
	done := false
	return func(client.Object) error {
		if !done {
			done = true
			h.edit(change)
		}
		return nil
	}
}

func failing(err error) func(client.Object) error {
	return func(client.Object) error { return err }
}

// failingFor returns a hook that fails the calls on one kind of object.
func failingFor[T client.Object](err error) func(client.Object) error {
	return func(object client.Object) error {
		if _, matches := object.(T); matches {
			return err
		}
		return nil
	}
}

func (h *hub) requests() []v1alpha1.RolloutRequest {
	var list v1alpha1.RolloutRequestList
	h.Expect(h.stored.List(context.Background(), &list)).To(Succeed())
	return list.Items
}

func startAttemptThree(rollout *v1alpha1.FleetRollout) {
	rollout.Status.Attempt = v1alpha1.Attempt{Number: 3, ID: "three"}
	rollout.Status.SuggestedActions = nil
}

// storedRevision is one of apps/store. The fleet has completed it if completedAttempt is not 0.
func storedRevision(name string, number, completedAttempt int64) *v1alpha1.FleetRevision {
	revision := &v1alpha1.FleetRevision{}
	revision.Namespace = store.Namespace
	revision.Name = name
	revision.Labels = v1alpha1.RolloutReference(store).Labels()
	revision.Spec.Revision = number
	revision.Status.CompletedAttempt = completedAttempt
	return revision
}

func end(outcome operate.Outcome, phrase string) types.GomegaMatcher {
	return And(HaveField("Outcome", outcome), HaveField("Message", ContainSubstring(phrase)))
}

func beRefused(reason v1alpha1.RefusalReason, phrase string) types.GomegaMatcher {
	return And(end(operate.Refused, phrase), HaveField("Reason", reason))
}
