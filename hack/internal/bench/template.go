package bench

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	imagePrefix = "example.com/web:"
	// settings brings the template to 4.4 KB.
	settings = 69
)

func container(tag string) corev1.Container {
	c := corev1.Container{Name: "web", Image: imagePrefix + tag}
	for i := range settings {
		c.Env = append(c.Env, corev1.EnvVar{Name: fmt.Sprintf("SETTING_%03d", i), Value: fmt.Sprintf("the value of setting %03d", i)})
	}
	return c
}

// template is a Deployment and its Service, and with extra an account for a later template to drop.
func template(name, tag string, extra bool) (spec workv1.ManifestWorkSpec) {
	meta := named(name)
	labels := map[string]string{"app": name}
	pod := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{container(tag)}},
	}
	objects := []client.Object{
		&appsv1.Deployment{
			TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: meta,
			Spec: appsv1.DeploymentSpec{Replicas: new(int32(3)), Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: pod},
		},
		&corev1.Service{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"}, ObjectMeta: meta,
			Spec: corev1.ServiceSpec{Selector: labels, Ports: []corev1.ServicePort{{Port: 80}}},
		},
	}
	if extra {
		objects = append(objects, &corev1.ServiceAccount{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"}, ObjectMeta: meta})
	}
	for _, object := range objects {
		spec.Workload.Manifests = append(spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Object: object}})
	}
	return spec
}
