// Package sample builds the objects that specs start from. It writes nothing to a cluster.
package sample

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
)

// The images of pods that run well, and of one that never becomes Ready.
const (
	V1     = "v1"
	V2     = "v2"
	V3     = "v3"
	Broken = "broken"
)

// The images of pods that are Ready until their fail-after.
const (
	Crashing  = "crash"
	OOMKilled = "oomkill"
	Evicted   = "evict"
)

// PodTemplate has one container, of the image V1.
func PodTemplate(app string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": app}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: V1}}},
	}
}

// Selecting matches the pods of a PodTemplate.
func Selecting(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

// Deployment has a PodTemplate of its own name.
func Deployment(namespace, name string, replicas int32) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       appsv1.DeploymentSpec{Replicas: &replicas, Selector: Selecting(name), Template: PodTemplate(name)},
	}
}

// SetImage changes that of the first container.
func SetImage(d *appsv1.Deployment, image string) { d.Spec.Template.Spec.Containers[0].Image = image }

// SetPodStart says how long a pod takes to become Ready.
func SetPodStart(d *appsv1.Deployment, takes time.Duration) {
	metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "sandbox.fleetwave.io/ready-after", takes.String())
}

// SetPodStop says how long a deleted pod is Terminating.
func SetPodStop(d *appsv1.Deployment, takes time.Duration) {
	metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "sandbox.fleetwave.io/stop-after", takes.String())
}

// FailAfter is the annotation that SetFailAfter writes.
const FailAfter = "sandbox.fleetwave.io/fail-after"

// SetFailAfter says how long a container lasts, if its image has "crash", "oomkill" or "evict" in its name.
func SetFailAfter(d *appsv1.Deployment, lasts time.Duration) {
	metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, FailAfter, lasts.String())
}

// SetBackOff says how long a container that has died first waits for its restart.
func SetBackOff(d *appsv1.Deployment, first time.Duration) {
	metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "sandbox.fleetwave.io/back-off", first.String())
}

// SidecarOf returns the init containers of a pod with one sidecar.
func SidecarOf(image string) []corev1.Container {
	return []corev1.Container{{Name: "proxy", Image: image, RestartPolicy: new(corev1.ContainerRestartPolicyAlways)}}
}

// Rolling is a rolling update with those limits.
func Rolling(maxSurge, maxUnavailable int32) appsv1.DeploymentStrategy {
	return appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: &appsv1.RollingUpdateDeployment{
		MaxSurge: ptr.To(intstr.FromInt32(maxSurge)), MaxUnavailable: ptr.To(intstr.FromInt32(maxUnavailable)),
	}}
}

// Percent is n%.
func Percent(n int) *intstr.IntOrString { return ptr.To(intstr.FromString(fmt.Sprint(n, "%"))) }

// Embed returns an object as a manifest within another.
func Embed(object client.Object) runtime.RawExtension {
	GinkgoHelper()
	kind, err := bed.Fleet.Hub.GroupVersionKindFor(object)
	Expect(err).NotTo(HaveOccurred())
	manifest := object.DeepCopyObject()
	manifest.GetObjectKind().SetGroupVersionKind(kind)
	return runtime.RawExtension{Object: manifest}
}
