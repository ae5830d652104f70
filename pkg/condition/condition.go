// Package condition writes Ready, Reconciling and Stalled in the way that Flux's kstatus reads them.
package condition

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// MaxMessage is the length in bytes of the longest message. An Event takes no more.
const MaxMessage = 1024

// Set makes the condition named state True and the other two False. All three get the reason and the message, so
// that whichever a tool shows tells the story.
func Set(conditions *[]metav1.Condition, generation int64, state, reason, message string) {
	for _, conditionType := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled} {
		status := metav1.ConditionFalse
		if conditionType == state {
			status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: conditionType, Status: status, ObservedGeneration: generation, Reason: reason, Message: Shorten(message, MaxMessage),
		})
	}
}

// Summary returns the reason and the message that Set last wrote.
func Summary(conditions []metav1.Condition) (reason, message string) {
	if ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Reason, ready.Message
	}
	return "", ""
}

// Shorten cuts a message to at most limit bytes.
func Shorten(message string, limit int) string {
	const ellipsis = "..."
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit-len(ellipsis)], "") + ellipsis
}
