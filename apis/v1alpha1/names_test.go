package v1alpha1_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var web = v1alpha1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web"}

// A build that named them differently would abandon every work and release that exists.
func TestNamesAreFixed(t *testing.T) {
	store := v1alpha1.RolloutReference{Namespace: "apps", Name: "store"}
	for got, want := range map[string]string{store.WorkName(): "store-ddc65ab733", store.ReleaseName(web): "store-web-3ffa810490"} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNoPartHasTheNameOfAnotherRolloutsWork(t *testing.T) {
	store := v1alpha1.RolloutReference{Namespace: "apps", Name: "store"}
	for number, want := range map[int]string{1: "store-ddc65ab733", 12: "store-ddc65ab733-part-12"} {
		name := store.PartName(number)
		if first, got := v1alpha1.SplitPartName(name); name != want || first != store.WorkName() || got != number {
			t.Errorf("part %d is %s, which splits into %s and %d", number, name, first, got)
		}
	}
	// The first is the work of a rollout named store-ddc65ab733-part, if its hash has only digits.
	for _, name := range []string{"store-ddc65ab733-part-1234567890", "store-part-2-ddc65ab733", "store-part-02", "store-part-1"} {
		if first, number := v1alpha1.SplitPartName(name); first != name || number != 1 {
			t.Errorf("%s is taken for part %d of %s", name, number, first)
		}
	}
}

func TestNamesAreDistinctAndFitALabel(t *testing.T) {
	long, seen := strings.Repeat("x", 51), map[string]bool{}
	for _, rollout := range []v1alpha1.RolloutReference{
		{Namespace: "a", Name: "b-c"}, {Namespace: "a-b", Name: "c"}, {Namespace: "other", Name: "c"},
		{Namespace: "a", Name: long + ".one"}, {Namespace: "a", Name: long + ".two"},
	} {
		for _, name := range []string{rollout.WorkName(), rollout.ReleaseName(web)} {
			if problems := append(validation.IsValidLabelValue(name), validation.IsDNS1123Subdomain(name)...); len(problems) > 0 || seen[name] {
				t.Errorf("%v gives %s: repeated %t, problems %v", rollout, name, seen[name], problems)
			}
			seen[name] = true
		}
	}
}
