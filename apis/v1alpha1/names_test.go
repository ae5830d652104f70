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
