package manifest

import (
	"context"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestARecreationLastsUntilTheFieldsHaveTheirManagersBack(t *testing.T) {
	for name, refusal := range map[string]error{"restored": nil, "refused": errors.New("the webhook is down")} {
		t.Run(name, func(t *testing.T) {
			g, v := NewWithT(t), viewOf()
			v.Release.UID = "release"
			podOf := func(name string, owner client.Object) *corev1.Pod {
				return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
					Name: name, Labels: labels.Set{v1alpha1.RecreatedByLabel: "web"},
					OwnerReferences: []metav1.OwnerReference{{UID: owner.GetUID(), Controller: new(true)}},
				}}
			}
			adopted, parked := podOf("web-0", v.Object), podOf("web-1", v.Release)
			v.Cached = fake.NewClientBuilder().WithObjects(adopted, parked).WithInterceptorFuncs(interceptor.Funcs{
				Patch: func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, opts ...client.PatchOption) error {
					if _, isSuccessor := o.(*appsv1.StatefulSet); isSuccessor {
						return refusal
					}
					return c.Patch(ctx, o, patch, opts...)
				},
			}).Build()
			v.Known.Recreation.Stage = workload.Adopting
			v.recreation.successor = &appsv1.StatefulSet{}
			v.recreation.successor.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "reloader"}}
			v.recreation.dependents = []dependent{{Object: adopted}, {Object: parked}}

			g.Expect(errors.Is(v.Recreate(t.Context()), refusal)).To(BeTrue())
			g.Expect(parked.OwnerReferences).To(BeEmpty(), "no pod waits for that")
			g.Expect(metav1.HasLabel(adopted.ObjectMeta, v1alpha1.RecreatedByLabel)).To(Equal(refusal != nil))
		})
	}
}
