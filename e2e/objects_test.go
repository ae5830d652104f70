package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// handle reads one object afresh each time that it is called, as Eventually does.
type handle[P client.Object] func() (P, error)

func handleOf[T any, P interface {
	*T
	client.Object
}](c client.Client, namespace, name string) handle[P] {
	return func() (P, error) {
		object := P(new(T))
		return object, c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object)
	}
}

func (h handle[P]) now() P {
	GinkgoHelper()
	object, err := h()
	Expect(err).NotTo(HaveOccurred())
	return object
}

func (h handle[P]) exists() (bool, error) {
	_, err := h()
	return !apierrors.IsNotFound(err), client.IgnoreNotFound(err)
}

func (h handle[P]) tryEdit(c client.Client, change func(P)) error {
	backoff := retry.DefaultRetry
	backoff.Steps = 50
	return retry.RetryOnConflict(backoff, func() error {
		object, err := h()
		if err != nil {
			return err
		}
		change(object)
		return c.Update(ctx, object)
	})
}

func (h handle[P]) edit(c client.Client, change func(P)) {
	GinkgoHelper()
	Expect(h.tryEdit(c, change)).To(Succeed())
}

func managedCluster(name string) handle[*clusterv1.ManagedCluster] {
	return handleOf[clusterv1.ManagedCluster](fleet.Hub, "", name)
}

// create makes an object that is deleted after the spec.
func create(c client.Client, object client.Object) {
	GinkgoHelper()
	Expect(c.Create(ctx, object)).To(Succeed())
	DeferCleanup(func() error { return client.IgnoreNotFound(c.Delete(ctx, object)) })
}

// embed returns an object as a manifest within another.
func embed(object client.Object) runtime.RawExtension {
	GinkgoHelper()
	kind, err := fleet.Hub.GroupVersionKindFor(object)
	Expect(err).NotTo(HaveOccurred())
	manifest := object.DeepCopyObject()
	manifest.GetObjectKind().SetGroupVersionKind(kind)
	return runtime.RawExtension{Object: manifest}
}

func haveCondition(conditionType string, more ...types.GomegaMatcher) types.GomegaMatcher {
	return HaveField("Status.Conditions", ContainElement(And(append(more, HaveField("Type", conditionType), HaveField("Status", metav1.ConditionTrue))...)))
}

// be matches a FleetRollout or BatchRelease whose status is up to date, and says all of the phrases.
func be(conditionType, reason string, phrases ...string) types.GomegaMatcher {
	return WithTransform(func(object client.Object) []metav1.Condition {
		var conditions []metav1.Condition
		var observed int64
		switch o := object.(type) {
		case *v1alpha1.FleetRollout:
			conditions, observed = o.Status.Conditions, o.Status.ObservedGeneration
		case *v1alpha1.BatchRelease:
			conditions, observed = o.Status.Conditions, o.Status.ObservedGeneration
		}
		if observed != object.GetGeneration() {
			return nil
		}
		return conditions
	}, ContainElement(And(HaveField("Type", conditionType), HaveField("Status", metav1.ConditionTrue), HaveField("Reason", reason), HaveField("Message", say(phrases...)))))
}

func say(phrases ...string) types.GomegaMatcher {
	all := []types.GomegaMatcher{Not(BeEmpty())}
	for _, phrase := range phrases {
		all = append(all, ContainSubstring(phrase))
	}
	return And(all...)
}

func beReady(phrases ...string) types.GomegaMatcher {
	return be(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, phrases...)
}

func beProgressing(phrases ...string) types.GomegaMatcher {
	return be(v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, phrases...)
}

func beStalled(reason string, phrases ...string) types.GomegaMatcher {
	return be(v1alpha1.ConditionStalled, reason, phrases...)
}
