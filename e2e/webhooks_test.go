package e2e_test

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
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// receiver is a webhook server. It answers /forbidden with 403, and /silent never.
type receiver struct {
	*httptest.Server
	mu    sync.Mutex
	calls []received
	// refused is a cluster that gets 403 on any path.
	refused atomic.Value
}

type received struct {
	gate.Payload
	Token string
	at    time.Time
}

func newReceiver() *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		defer GinkgoRecover()
		call := received{Token: request.Header.Get("Authorization"), at: time.Now()}
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return
		}
		Expect(json.Unmarshal(body, &call.Payload)).To(Succeed())
		r.mu.Lock()
		r.calls = append(r.calls, call)
		r.mu.Unlock()
		switch path := request.URL.Path; {
		case path == "/forbidden", call.Cluster == r.refused.Load():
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

func (r *receiver) received() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

func (r *receiver) phases() (phases []string) {
	for _, call := range r.received() {
		phases = append(phases, fmt.Sprint(call.Phase, " ", call.Batch))
	}
	return phases
}

func (r *receiver) hook(hookType v1alpha1.HookType, path string) v1alpha1.RolloutWebhook {
	return v1alpha1.RolloutWebhook{Type: hookType, Name: path, URL: r.URL + "/" + path}
}

var _ = Describe("Webhooks", func() {
	It("are called in each phase, with the fleet's facts and a Secret's headers, and not again after a restart", func() {
		r, a := newReceiver(), newApp(cluster1)
		a.add(&corev1.Secret{ObjectMeta: a.within("token"), StringData: map[string]string{"Authorization": "Bearer hunter2"}})
		a.install()

		plan := &a.release().RolloutPlan
		plan.RolloutBatches = plan.RolloutBatches[1:]
		for _, hookType := range []v1alpha1.HookType{v1alpha1.InitializeRolloutHook, v1alpha1.PreBatchRolloutHook, v1alpha1.FinalizeRolloutHook} {
			hook := r.hook(hookType, "ok")
			hook.HeadersFrom = &v1alpha1.LocalReference{Name: "token"}
			plan.RolloutWebhooks = append(plan.RolloutWebhooks, hook)
		}
		plan.RolloutBatches[0].BatchRolloutWebhooks = []v1alpha1.RolloutWebhook{r.hook(v1alpha1.PostBatchRolloutHook, "ok"), r.hook(v1alpha1.PostBatchRolloutHook, "silent")}
		a.submit(v2)
		Eventually(r.received).Should(HaveLen(4))
		stop("cluster1-agent")()
		Eventually(r.received).Should(HaveLen(5))
		Expect(r.received()[4].ID).To(Equal(r.received()[3].ID), "only the call that was cut short is repeated")

		plan.RolloutBatches[0].BatchRolloutWebhooks = plan.RolloutBatches[0].BatchRolloutWebhooks[:1]
		a.apply()
		Eventually(a.rollout).Should(beReady("revision 2"))
		Expect(slices.Compact(r.phases())).To(Equal([]string{"initializing 0", "batchInitializing 1", "batchFinalizing 1", "batchInitializing 2", "finalising 0"}))
		status := a.rollout.now().Status
		Expect(r.received()[0]).To(Equal(received{Token: "Bearer hunter2", at: r.received()[0].at, Payload: gate.Payload{
			Name: "web", Namespace: a.name, Phase: "initializing", ID: r.received()[0].ID,
			RolloutID: status.Attempt.ID, Cluster: cluster1, RevisionName: status.RevisionName, AttemptNumber: 2,
		}}))
	})

	It("that refuse or never answer fail their releases at the deadline, and slow no other (J3)", func() {
		r := newReceiver()
		var stuck []*solo
		for _, path := range []string{"forbidden", "silent", "silent", "silent", "silent"} {
			s := newSolo()
			s.web.Spec.Replicas = new(int32(2))
			s.install()
			hook := r.hook(v1alpha1.PostBatchRolloutHook, path)
			hook.Timeout = &metav1.Duration{Duration: 10 * time.Minute}
			s.release.RolloutPlan.RolloutWebhooks = []v1alpha1.RolloutWebhook{hook, r.hook(v1alpha1.FinalizeRolloutHook, "silent")}
			s.submit(v2)
			stuck = append(stuck, s)
		}
		for _, s := range stuck {
			Eventually(s.status).Should(beProgressing("post-batch-rollout hook"))
		}
		free := newSolo().install()
		free.submit(v2)
		free.finish()

		for i, cause := range []string{"unexpected status 403", "no answer yet"} {
			failSoon(&stuck[i].release)
			stuck[i].apply()
			Eventually(stuck[i].status).Should(beStalled(v1alpha1.ReasonGateFailed, "batch 1 of 3", cause, "reverted"))
			stuck[i].expectOn(v1)
		}
		Expect(free.client().Delete(ctx, stuck[2].status.now())).To(Succeed())
		Eventually(stuck[2].status.exists).Should(BeFalse())
		Eventually(r.phases).Should(ContainElements("rolloutFailing 0", "RolloutDeletingState 0"))
	})
})
