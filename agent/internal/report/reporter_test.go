package report

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestReporterBacksOffWhileTheHubIsAway(t *testing.T) {
	g, scheme := NewWithT(t), runtime.NewScheme()
	g.Expect(v1alpha1.AddToScheme(scheme)).To(Succeed())
	ours, posing := releaseOf("web", 1, v1alpha1.RollingInBatches, ""), releaseOf("tenant", 9, v1alpha1.RolloutSucceed, "")
	posing.Spec.Fleet = nil
	cluster := fake.NewClientBuilder().WithScheme(scheme).WithObjects(&ours, &posing).Build()
	away := true
	hub := fake.NewClientBuilder().WithScheme(scheme).WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
			if away {
				return errors.New("no route to the hub")
			}
			return c.Get(ctx, key, object, options...)
		},
	}).Build()
	r := newReporter("edge", cluster, hub, clock.RealClock{})
	try := func() time.Duration {
		result, err := r.Reconcile(t.Context(), rollout)
		g.Expect(err).NotTo(HaveOccurred())
		return result.RequeueAfter
	}
	reports := func() []v1alpha1.ClusterRolloutStatus {
		var list v1alpha1.ClusterRolloutStatusList
		g.Expect(hub.List(t.Context(), &list, client.InNamespace("edge"))).To(Succeed())
		return list.Items
	}

	g.Expect(try()).To(BeNumerically("~", 100*time.Millisecond, 51*time.Millisecond))
	for range 30 {
		try()
	}
	g.Expect(try()).To(BeNumerically("~", maxRetryInterval, maxRetryInterval/2+1))

	ours.Status.RollingState = v1alpha1.RolloutSucceed
	away = false
	g.Expect(cluster.Update(t.Context(), &ours)).To(Succeed())
	g.Expect(try()).To(BeZero())
	sent := reports()
	g.Expect(sent).To(ConsistOf(And(HaveField("Status.Phase", v1alpha1.ReportSucceeded), HaveField("Status.Releases", HaveLen(1)))))
	g.Expect(try()).To(BeZero())
	g.Expect(reports()).To(Equal(sent), "a report that is right is not written again")

	away = true
	g.Expect(try()).To(BeNumerically("<", time.Second), "success resets the backoff")
	away = false
	g.Expect(cluster.Delete(t.Context(), &ours)).To(Succeed())
	g.Expect(try()).To(BeZero())
	g.Expect(reports()).To(BeEmpty())
}
