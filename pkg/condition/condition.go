// Package condition writes Ready, Reconciling and Stalled in the way that Flux's kstatus reads them.
package condition

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// MaxMessage is the length in bytes of the longest message. An Event takes no more.
const MaxMessage = 1024

var states = []string{v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled}

// Set makes the condition named state True and the other two False. All three get the reason and the message, so
// that whichever a tool shows tells the story.
func Set(conditions *[]metav1.Condition, generation int64, state, reason, message string) {
	for _, conditionType := range states {
		status := metav1.ConditionFalse
		if conditionType == state {
			status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: conditionType, Status: status, ObservedGeneration: generation, Reason: reason, Message: Shorten(message, MaxMessage),
		})
	}
}

// Current returns the condition that Set last made True, or the zero value.
func Current(conditions []metav1.Condition) metav1.Condition {
	for _, c := range conditions {
		if c.Status == metav1.ConditionTrue && slices.Contains(states, c.Type) {
			return c
		}
	}
	return metav1.Condition{}
}

// Shorten cuts a message to at most limit bytes.
func Shorten(message string, limit int) string {
	const ellipsis = "..."
	if len(message) <= limit {
		return message
	}
	kept := max(0, limit-len(ellipsis))
	return strings.ToValidUTF8(message[:kept], "") + ellipsis[:max(0, limit-kept)]
}
