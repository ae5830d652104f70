package controller_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// This file plays OCM's registration, placement and add-on controllers.

const pageSize = 100

// cluster returns the real name of a cluster, which no other test shares.
func (h *hub) cluster(name string) string { return h.Namespace + "-" + name }

func condition(conditionType string, isTrue bool, generation int64) metav1.Condition {
	c := metav1.Condition{
		Type: conditionType, Status: metav1.ConditionFalse, ObservedGeneration: generation, Reason: "Test", LastTransitionTime: metav1.Now(),
	}
	if isTrue {
		c.Status = metav1.ConditionTrue
	}
	return c
}

// setStatus reads or creates an object, calls edit, and writes its status.
func (h *hub) setStatus(object client.Object, edit func()) {
	h.t.Helper()
	h.Expect(controllerutil.CreateOrUpdate(h.ctx, admin, object, nil)).Error().NotTo(HaveOccurred())
	edit()
	h.Expect(admin.Status().Update(h.ctx, object)).To(Succeed())
}

func (h *hub) setAvailable(name string, available bool) {
	cluster := &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Name: h.cluster(name), Labels: map[string]string{clusterv1beta2.ClusterSetLabel: h.Namespace}},
	}
	h.setStatus(cluster, func() {
		meta.SetStatusCondition(&cluster.Status.Conditions, condition(clusterv1.ManagedClusterConditionAvailable, available, 0))
	})
}

// bind gives the namespace a set of its own name, which the test's clusters are in.
func (h *hub) bind() {
	h.create(&clusterv1beta2.ManagedClusterSet{ObjectMeta: metav1.ObjectMeta{Name: h.Namespace}})
	h.create(&clusterv1beta2.ManagedClusterSetBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: h.Namespace},
		Spec:       clusterv1beta2.ManagedClusterSetBindingSpec{ClusterSet: h.Namespace},
	})
}

func (h *hub) label(name, key, value string) {
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: h.cluster(name)}}
	h.change(cluster, func() { cluster.Labels[key] = value })
}

func (h *hub) register(name string) {
	if !h.clusters[name] {
		h.clusters[name] = true
		h.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: h.cluster(name)}})
		h.setAvailable(name, true)
		h.setAgent(name, true)
	}
}

func (h *hub) addOn(name string) *addonv1alpha1.ManagedClusterAddOn {
	return &addonv1alpha1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: h.cluster(name), Name: "fleetwave"}}
}

func (h *hub) setAgent(name string, available bool) {
	addOn := h.addOn(name)
	h.setStatus(addOn, func() {
		meta.SetStatusCondition(&addOn.Status.Conditions, condition(addonv1alpha1.ManagedClusterAddOnConditionAvailable, available, 0))
	})
}

func (h *hub) placement() *clusterv1beta1.Placement {
	return &clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: "prod"}}
}

func (h *hub) writePage(group, number int, names []string) {
	page := &clusterv1beta1.PlacementDecision{ObjectMeta: metav1.ObjectMeta{
		Namespace: h.Namespace, Name: fmt.Sprintf("prod-%d-%d", group, number),
		Labels: map[string]string{clusterv1beta1.PlacementLabel: "prod", clusterv1beta1.DecisionGroupIndexLabel: strconv.Itoa(group)},
	}}
	decisions := []clusterv1beta1.ClusterDecision{}
	for _, name := range names {
		h.register(name)
		decisions = append(decisions, clusterv1beta1.ClusterDecision{ClusterName: h.cluster(name)})
	}
	h.setStatus(page, func() { page.Status.Decisions = decisions })
}

// place writes the pages one at a time and the Placement's status last, as OCM does.
func (h *hub) place(groups ...string) {
	status := clusterv1beta1.PlacementStatus{Conditions: []metav1.Condition{condition(clusterv1beta1.PlacementConditionSatisfied, true, 1)}}
	for i, group := range groups {
		names := strings.Fields(group)
		for number, page := range slices.Collect(slices.Chunk(names, pageSize)) {
			h.writePage(i, number, page)
		}
		status.NumberOfSelectedClusters += int32(len(names))
		status.DecisionGroups = append(
			status.DecisionGroups, clusterv1beta1.DecisionGroupStatus{DecisionGroupIndex: int32(i), ClustersCount: int32(len(names))})
	}
	placement := h.placement()
	h.setStatus(placement, func() { placement.Status = status })
}

func (h *hub) deletePages() {
	h.Expect(admin.DeleteAllOf(h.ctx, &clusterv1beta1.PlacementDecision{}, client.InNamespace(h.Namespace))).To(Succeed())
}

// numbered returns c001, c002 and so on.
func numbered(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("c%03d", i+1))
	}
	return names
}
