package manifest

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetwave/fleetwave/pkg/shape"
)

func TestRefittingUndoesEachEarlierFit(t *testing.T) {
	g := NewWithT(t)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: labels.Set{"app": "web", "track": "old"}}}
	for _, step := range []struct{ selector, want string }{
		{`"matchLabels": {"app": "shop", "tier": "front"}`, "app=shop,tier=front,track=old"},
		{`"matchExpressions": [{"key": "track", "operator": "DoesNotExist"}]`, "app=web"},
		{`"matchLabels": {"app": "web"}`, "app=web,track=old"},
	} {
		const spec = `{"spec": {"selector": {%s}, "template": {"metadata": {"labels": {"app": "shop", "tier": "front"}}}}}`
		to, err := shape.Of(statefulSets{}.GroupVersionKind().GroupKind(), fmt.Appendf(nil, spec, step.selector))
		g.Expect(err).NotTo(HaveOccurred())
		Refit(pod, to)
		g.Expect(labels.Set(pod.Labels).String()).To(Equal(step.want))
	}
	g.Expect(pod.Annotations).To(BeEmpty())
}
