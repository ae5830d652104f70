package podlabel_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/agent/internal/podlabel"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/cloneset"
	"github.com/fleetwave/fleetwave/agent/internal/workload/ordinal"
	"github.com/fleetwave/fleetwave/agent/internal/workload/replace"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

const id = "current"

type sized struct {
	Replicas int32
	Batches  []intstr.IntOrString
}

func (s sized) plan() (plan v1alpha1.RolloutPlan) {
	for i := range s.Batches {
		plan.RolloutBatches = append(plan.RolloutBatches, v1alpha1.RolloutBatch{UpTo: &s.Batches[i]})
	}
	return plan
}

// step is one batch of a rollback. Ordered workloads give ordinals, and others counts.
type step struct {
	Planned, Partition, PodsOnGoal, BatchLabel                int32
	PodsReplaced, ReplacedPodsLabelled, UntouchedPodsLabelled int
	OrdinalsReplaced, OrdinalsLabelled                        []int
}

type table struct {
	Rollbacks []struct {
		sized
		Ordered       bool
		AlreadyOnGoal int32
		WantPerBatch  []step
	}
	LabelPasses []struct {
		sized
		Name         string
		CurrentBatch int32
		Pods         []struct {
			Count                    int
			OnGoal, Terminating      bool
			RolloutLabel, BatchLabel string
		}
		WantNewlyLabelledPerBatch []int
	}
}

func load(g Gomega) (t table) {
	raw, err := os.ReadFile("testdata/rollback-labels.json")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Unmarshal(raw, &t)).To(Succeed())
	g.Expect(len(t.Rollbacks) * len(t.LabelPasses)).NotTo(BeZero())
	return t
}

func apply(patches []podlabel.Patch) {
	for _, patch := range patches {
		maps.Copy(patch.Pod.Labels, patch.Labels)
	}
}

func onGoal(pods []workload.Pod) (stable []*corev1.Pod) {
	for _, pod := range pods {
		if pod.Role == workload.Stable {
			stable = append(stable, pod.Pod)
		}
	}
	return stable
}

func TestARollbackLabelsThePodsThatItReplacesFirst(t *testing.T) {
	g := NewWithT(t)
	for row, c := range load(g).Rollbacks {
		ordinals, ordinalOf := ordinal.Range{Size: c.Replicas}, map[*corev1.Pod]int{}
		var pods []workload.Pod
		for i := range int(c.Replicas) {
			object := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("web-", i), Labels: map[string]string{}}}
			pod := workload.Pod{Pod: object, Role: workload.Updated}
			if i < int(c.AlreadyOnGoal) {
				pod.Role = workload.Stable
			}
			pods = append(pods, pod)
			ordinalOf[pod.Pod] = i
		}
		pods = ordinals.Order(pods)
		apply(podlabel.MarkUntouched(onGoal(pods), id))
		whole, back, partition := batch.Sizes(c.plan(), c.Replicas), batch.Rollback(c.plan(), c.Replicas, c.AlreadyOnGoal), c.Replicas

		for i, want := range c.WantPerBatch {
			got := step{
				Planned: whole[i].Total, PodsOnGoal: back[i].Total, BatchLabel: int32(i + 1),
				OrdinalsReplaced: []int{}, OrdinalsLabelled: []int{},
			}
			steering := replace.Steering{Goal: workload.Stable, Total: back[i].Total, Pods: slices.Clone(pods), Current: workload.Stable}
			for j := range pods {
				if pods[j].Role != workload.Stable && len(onGoal(pods)) < int(back[i].Total) {
					steering.Victims = append(steering.Victims, pods[j])
					pods[j].Role = workload.Stable
					got.OrdinalsReplaced = slices.Insert(got.OrdinalsReplaced, 0, ordinalOf[pods[j].Pod])
				}
			}
			rollout := podlabel.Progress{ID: id, Batches: whole, Current: int32(i), Replaced: back[i].Total - c.AlreadyOnGoal}
			patches := podlabel.Plan(onGoal(pods), rollout)
			apply(patches)
			g.Expect(podlabel.Plan(onGoal(pods), rollout)).To(BeEmpty(), "row %d: no pod is patched twice", row)
			for _, patch := range patches {
				g.Expect(patch.Labels).To(HaveKeyWithValue(v1alpha1.BatchLabel, strconv.Itoa(i+1)), "row %d", row)
				got.OrdinalsLabelled = append(got.OrdinalsLabelled, ordinalOf[patch.Pod])
			}
			slices.Sort(got.OrdinalsLabelled)

			if c.Ordered {
				var bounded bool
				partition, bounded = ordinals.Partition(steering, &partition)
				g.Expect(bounded).To(BeTrue(), "row %d", row)
				got.Partition = partition
			} else {
				written := cloneset.Partition(c.Replicas, back[i].Total)
				got.Partition = batch.Pods(&written, c.Replicas)
				got.PodsReplaced = len(got.OrdinalsReplaced)
				got.UntouchedPodsLabelled, _ = slices.BinarySearch(got.OrdinalsLabelled, int(c.AlreadyOnGoal))
				got.ReplacedPodsLabelled = len(patches) - got.UntouchedPodsLabelled
				got.OrdinalsReplaced = nil
				got.OrdinalsLabelled = nil
			}
			g.Expect(got).To(Equal(want), "row %d, batch %d", row, i)
		}
	}
}

func TestAPassLabelsPodsOnlyIntoFreePlaces(t *testing.T) {
	g := NewWithT(t)
	for _, c := range load(g).LabelPasses {
		var pods []*corev1.Pod
		for _, group := range c.Pods {
			labels := map[string]string{v1alpha1.RolloutIDLabel: group.RolloutLabel, v1alpha1.BatchLabel: group.BatchLabel}
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: labels}}
			if group.Terminating {
				pod.DeletionTimestamp = &metav1.Time{}
			}
			if group.OnGoal {
				pods = append(pods, slices.Repeat([]*corev1.Pod{pod}, group.Count)...)
			}
		}
		got := make([]int, len(c.Batches))
		progress := podlabel.Progress{ID: id, Batches: batch.Sizes(c.plan(), c.Replicas), Current: c.CurrentBatch}
		for _, patch := range podlabel.Plan(pods, progress) {
			number, err := strconv.Atoi(patch.Labels[v1alpha1.BatchLabel])
			g.Expect(err).NotTo(HaveOccurred())
			got[number-1]++
		}
		g.Expect(got).To(Equal(c.WantNewlyLabelledPerBatch), c.Name)
	}
}

// Of 10 pods with 1 untouched, 55% and 60% both come to 6 labels, but to 5 and then 6 pods replaced.
func TestAReplacedPodWaitsForAPlace(t *testing.T) {
	var pods []*corev1.Pod
	for range 7 {
		pods = append(pods, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{}}})
	}
	batches := []batch.Batch{{Total: 6}, {Total: 6}, {Total: 10}}
	apply(podlabel.MarkUntouched(pods[:1], id))
	apply(podlabel.Plan(pods[:6], podlabel.Progress{ID: id, Batches: batches, Replaced: 5}))
	NewWithT(t).Expect(podlabel.Plan(pods, podlabel.Progress{ID: id, Batches: batches, Current: 1, Replaced: 6})).To(BeEmpty())
}
