package condition_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

func TestExactlyOneConditionIsTrue(t *testing.T) {
	var conditions []metav1.Condition
	for generation, state := range []string{v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled, v1alpha1.ConditionReady} {
		condition.Set(&conditions, int64(generation), state, "Because", "of "+state)
		if len(conditions) != 3 {
			t.Fatalf("got %v", conditions)
		}
		for _, c := range conditions {
			if (c.Status == metav1.ConditionTrue) != (c.Type == state) || c.ObservedGeneration != int64(generation) {
				t.Errorf("after setting %s: %+v", state, c)
			}
		}
		if c := condition.Current(conditions); c.Type != state || c.Reason != "Because" || c.Message != "of "+state {
			t.Errorf("after setting %s, the current one is %v", state, c)
		}
	}
}

func TestShortenCutsBetweenCharacters(t *testing.T) {
	for limit := 4; limit < 12; limit++ {
		if got := condition.Shorten("ééééééé", limit); len(got) > limit || !utf8.ValidString(got) || !strings.HasSuffix(got, "...") {
			t.Errorf("limit %d: got %q", limit, got)
		}
	}
	if got := condition.Shorten("fits", 4); got != "fits" {
		t.Errorf("got %q", got)
	}
}
