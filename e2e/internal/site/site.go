// Package site looks at one workload in one cluster: its pods, its route, and what the promise watcher has seen of it.
package site

import (
	"encoding/json"
	"errors"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
)

// Site is a workload in one cluster.
type Site promise.Workload

// InDefault is where an example puts its workload.
func InDefault(cluster, name string) Site {
	return Site{Cluster: cluster, Namespace: metav1.NamespaceDefault, Name: name}
}

// Client is an admin of the cluster.
func (s Site) Client() client.Client { return bed.Fleet.Clusters[s.Cluster] }

// Deployment is the workload, if it is one.
func (s Site) Deployment() handle.To[*appsv1.Deployment] {
	return handle.Of[appsv1.Deployment](s.Client(), s.Namespace, s.Name)
}

// Service is the one with the workload's name.
func (s Site) Service() handle.To[*corev1.Service] {
	return handle.Of[corev1.Service](s.Client(), s.Namespace, s.Name)
}

// Kubectl runs in the workload's namespace.
func (s Site) Kubectl(args ...string) (string, error) {
	return bed.Fleet.Kubectl(bed.Ctx, s.Cluster, "", append([]string{"--namespace", s.Namespace}, args...)...)
}

// Scale resizes a Deployment with kubectl.
func (s Site) Scale(replicas int) {
	GinkgoHelper()
	Expect(s.Kubectl("scale", "deployment", s.Name, fmt.Sprint("--replicas=", replicas))).To(ContainSubstring("scaled"))
}

// Autoscaler returns a manifest for one that scales the Deployment.
func (s Site) Autoscaler(least int32) *autoscalingv2.HorizontalPodAutoscaler {
	return &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: s.Name},
			MinReplicas:    &least, MaxReplicas: 20,
		},
	}
}

// list fills in the workload's pods or ReplicaSets.
func (s Site) list(into client.ObjectList) {
	GinkgoHelper()
	Expect(s.Client().List(bed.Ctx, into, client.InNamespace(s.Namespace), client.MatchingLabels{"app": s.Name})).To(Succeed())
}

// ReplicaSets returns the workload's.
func (s Site) ReplicaSets() []appsv1.ReplicaSet {
	var list appsv1.ReplicaSetList
	s.list(&list)
	return list.Items
}

// Releases returns the BatchReleases of the namespace.
func (s Site) Releases() []v1alpha1.BatchRelease {
	GinkgoHelper()
	var list v1alpha1.BatchReleaseList
	Expect(s.Client().List(bed.Ctx, &list, client.InNamespace(s.Namespace))).To(Succeed())
	return list.Items
}

// ExpectPlain checks that a Deployment is handed back, and runs its manifest.
func (s Site) ExpectPlain(manifest *appsv1.Deployment) {
	GinkgoHelper()
	s.ExpectAsWritten(manifest, Pods{manifest.Spec.Template.Spec.Containers[0].Image: int(*manifest.Spec.Replicas)})
}

// ExpectAsWritten checks that the workload is what its manifest alone would have made, with nothing left of a hold.
func (s Site) ExpectAsWritten(manifest client.Object, want Pods) {
	GinkgoHelper()
	specOf := func(object client.Object) []byte {
		var parts struct{ Spec json.RawMessage }
		raw, err := json.Marshal(object)
		Expect(errors.Join(err, json.Unmarshal(raw, &parts))).To(Succeed())
		return parts.Spec
	}
	plain := manifest.DeepCopyObject().(client.Object)
	plain.SetName("plain")
	Expect(s.Client().Create(bed.Ctx, plain, client.DryRunAll)).To(Succeed())
	Eventually(func() (client.Object, error) {
		live := manifest.DeepCopyObject().(client.Object)
		return live, s.Client().Get(bed.Ctx, client.ObjectKeyFromObject(manifest), live)
	}).Should(And(WithTransform(specOf, MatchJSON(specOf(plain))), HaveField("Labels", Not(HaveKey(v1alpha1.HeldByLabel)))))
	Eventually(s.ReplicaSets).ShouldNot(ContainElement(Or(
		HaveField("OwnerReferences", Not(ConsistOf(HaveField("Kind", "Deployment")))), HaveField("Labels", HaveKey(v1alpha1.HeldByLabel)))))
	Eventually(s.Running).Should(Equal(want))
}
