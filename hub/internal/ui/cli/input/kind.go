package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/version"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// builtIn is not client-go's own scheme, to which Helm adds a group in any program that links it.
var builtIn = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	return scheme
})

// checkUnknownKind returns nil if a kind that the CLI does not know can be that of someone's CRD.
func checkUnknownKind(d document.Document) error {
	kind := d.GroupVersionKind()
	group := strings.ToLower(kind.Group)
	// The group of a CRD has a dot.
	allKnown := !strings.Contains(group, ".") || group == v1alpha1.GroupVersion.Group || builtIn().IsGroupRegistered(group)
	meant := kindsLike(kind)
	switch {
	case len(meant) > 0 && (allKnown || meant[0].Group == group && meant[0].Kind != kind.Kind):
		return d.Errorf("kind: %s has no such kind; did you mean %s", d.GetAPIVersion(), spelled(meant[0], kind))
	case allKnown:
		return d.Errorf("kind: %s has no such kind", d.GetAPIVersion())
	case group != kind.Group:
		return d.Errorf("apiVersion: the name of a group has no capital letters")
	case strings.IndexFunc(kind.Kind, unicode.IsLower) == 0:
		return d.Errorf("kind: it must be spelled as in its CRD, and so begin with a capital letter")
	default:
		return nil
	}
}

// kindsLike returns the known kinds of that name, in any case and also in the plural. The likeliest is first.
func kindsLike(given schema.GroupVersionKind) (found []schema.GroupVersionKind) {
	for known := range Scheme().AllKnownTypes() {
		alike := strings.EqualFold(known.Kind, given.Kind) || strings.EqualFold(render.Plural(known.Kind), given.Kind)
		if alike && known.Version != runtime.APIVersionInternal {
			found = append(found, known)
		}
	}
	distance := func(known schema.GroupVersionKind) int {
		switch {
		case known.GroupVersion() == given.GroupVersion():
			return 0
		case strings.EqualFold(known.Group, given.Group):
			return 1
		default:
			return 2
		}
	}
	slices.SortFunc(found, func(a, b schema.GroupVersionKind) int {
		return cmp.Or(distance(a)-distance(b), version.CompareKubeAwareVersionStrings(b.Version, a.Version), cmp.Compare(a.Group, b.Group))
	})
	return found
}

func spelled(meant, given schema.GroupVersionKind) string {
	if meant.GroupVersion() == given.GroupVersion() {
		return meant.Kind + "?"
	}
	return fmt.Sprintf("%s of %s?", meant.Kind, meant.GroupVersion())
}
