package manifest

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// statefulSets has the methods of a Type that these tests reach.
type statefulSets struct{ Type[*appsv1.StatefulSet] }

func (statefulSets) GroupVersionKind() schema.GroupVersionKind {
	return appsv1.SchemeGroupVersion.WithKind("StatefulSet")
}

func (statefulSets) Fields(s *appsv1.StatefulSet) Fields { return Fields{Template: &s.Spec.Template} }

// viewOf is of a release that changes the pods of web, in a cluster with some objects.
func viewOf(objects ...client.Object) *View[*appsv1.StatefulSet] {
	about := func(o client.Object) corev1.ObjectReference { return o.(*corev1.Event).InvolvedObject }
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	c := fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).
		WithIndex(&corev1.Event{}, "involvedObject.kind", func(o client.Object) []string { return []string{about(o).Kind} }).
		WithIndex(&corev1.Event{}, "involvedObject.name", func(o client.Object) []string { return []string{about(o).Name} })
	web := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "web"}}
	web.Spec.Template.Labels = labels.Set{"app": "web", "tier": "front"}
	web.Spec.Template.Spec.Containers = []corev1.Container{{Ports: []corev1.ContainerPort{{Name: "http"}}}}
	return &View[*appsv1.StatefulSet]{
		Reader: NewReader(statefulSets{}, Clients{Live: c.Build()}), Object: web, Stable: web.DeepCopy(), Desired: web.DeepCopy(),
		Release: &v1alpha1.BatchRelease{ObjectMeta: deliveredBy("store")},
		Known:   workload.Facts{ChangesPods: true, Selector: labels.SelectorFromSet(labels.Set{"app": "web"})},
	}
}

func TestAServiceThatTheNewPodsCouldNotServeIsFound(t *testing.T) {
	relabel := func(template *corev1.PodTemplateSpec) { template.Labels["tier"] = "edge" }
	renamePort := func(template *corev1.PodTemplateSpec) { template.Spec.Containers[0].Ports[0].Name = "web" }
	readyPodOf := func(app, port string) client.Object {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: app, Labels: labels.Set{"app": app, "tier": "front"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{Name: port}}}}},
			Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		}
	}
	released := func(tier, port string) []client.Object {
		release := &v1alpha1.BatchRelease{ObjectMeta: metav1.ObjectMeta{Name: "api"}}
		release.Spec.Workload.Raw = []byte(`{"spec": {"selector": {"matchLabels": {"app": "api"}}, "template": {
			"metadata": {"labels": {"app": "api", "tier": "` + tier + `"}},
			"spec": {"containers": [{"ports": [{"name": "` + port + `"}]}]}}}}`)
		return []client.Object{release, readyPodOf("api", "http")}
	}
	const lost = "Service front would lose its pods, since the new ones lack "
	for name, c := range map[string]struct {
		change  func(*corev1.PodTemplateSpec)
		service metav1.ObjectMeta
		others  []client.Object
		want    string
	}{
		"a label":          {change: relabel, want: lost + "the labels tier=front"},
		"a named port":     {change: renamePort, want: lost + "a port named http"},
		"another label":    {change: func(t *corev1.PodTemplateSpec) { t.Labels["version"] = "2" }},
		"others serve it":  {change: relabel, others: []client.Object{readyPodOf("api", "http")}},
		"others lack it":   {change: renamePort, others: []client.Object{readyPodOf("api", "grpc")}, want: lost + "a port named http"},
		"others have none": {change: relabel, others: []client.Object{readyPodOf("api", "")}, want: lost + "the labels tier=front"},
		"both relabelled":  {change: relabel, others: released("edge", "http"), want: lost + "the labels tier=front"},
		"both rename it":   {change: renamePort, others: released("front", "web"), want: lost + "a port named http"},
		"the other stays":  {change: relabel, others: released("front", "http")},
		"it may go":        {change: relabel, service: metav1.ObjectMeta{Annotations: labels.Set{v1alpha1.KeepServingAnnotation: "false"}}},
		"a release's own":  {change: relabel, service: metav1.ObjectMeta{Labels: labels.Set{v1alpha1.HeldByLabel: "web"}}},
		"of the same work": {change: relabel, service: deliveredBy("store")},
		"of another part":  {change: relabel, service: deliveredBy("store-part-2")},
	} {
		g := NewWithT(t)
		service := &corev1.Service{ObjectMeta: c.service, Spec: corev1.ServiceSpec{
			Selector: labels.Set{"tier": "front"}, Ports: []corev1.ServicePort{{TargetPort: intstr.FromString("http")}},
		}}
		service.Name = "front"
		v := viewOf(append(c.others, service, readyPodOf("web", "http"))...)
		v.Known.Members = make([]workload.Pod, 1)
		c.change(&v.Desired.Spec.Template)
		g.Expect(v.FindStranded(t.Context())).To(Succeed())
		g.Expect(v.Known.Stranded).To(Equal(c.want), name)
	}
}

func deliveredBy(work string) metav1.ObjectMeta {
	owner := metav1.OwnerReference{Kind: "AppliedManifestWork", Name: "hub-" + work, UID: types.UID(work)}
	return metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{owner}}
}
