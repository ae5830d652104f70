package ordinal_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/ordinal"
	"github.com/fleetwave/fleetwave/agent/internal/workload/replace"
)

var four = ordinal.Range{Start: 5, Size: 4}

// podsOf takes a character for each position: R for Ready, n for not, and a dot for no pod.
func podsOf(marks string) (pods []workload.Pod) {
	for i, mark := range marks {
		if pod := (workload.Pod{Pod: &corev1.Pod{}, Role: workload.Stable, Ready: mark == 'R'}); mark != '.' {
			pod.Name = fmt.Sprint("web-", 5+i)
			pods = append(pods, pod)
		}
	}
	return four.Order(pods)
}

func TestOnlyALowerPodKeepsAMissingOneAway(t *testing.T) {
	for marks, blocked := range map[string]bool{".nnn": false, "R.nR": false, "n.RR": true, "RRn.": true, "RRR.": false} {
		NewWithT(t).Expect(four.Blocked(podsOf(marks))).To(Equal(blocked), marks)
	}
}

func TestNoPartitionComesBackWhileAVictimIsAway(t *testing.T) {
	for marks, want := range map[string]bool{".nnn": false, "nnnn": true} {
		steering := replace.Steering{Goal: workload.Updated, Current: workload.Stable, Total: 1, Size: 4, Pods: podsOf(marks)}
		_, bounded := four.Partition(steering, nil)
		NewWithT(t).Expect(bounded).To(Equal(want), marks)
	}
}
