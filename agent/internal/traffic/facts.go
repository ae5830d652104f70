package traffic

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// Facts is what a release needs to know about its route.
type Facts struct {
	// Failed names the targets that are missing or wrong, and Pending one that the gateway has yet to take up.
	Failed, Pending string
	// Rejected is true if the gateway has refused the route as it stands.
	Rejected bool
	// Routes is false if there is no route, or it sends nothing to the Service. It then cannot lose a request.
	Routes bool
	// Observed is true if every gateway has seen the route as it stands, whatever its verdict.
	Observed bool

	UID types.UID
	// AsWritten is the route's manifest without any split.
	AsWritten *runtime.RawExtension
	// Split is this release's, as the route has it. Intact is false if someone has since overwritten it.
	Split  *Split
	Intact bool
	// Endpoints has an entry for each Service of the release, with the number of its ready endpoints.
	Endpoints map[string]int
	// Lingering is true if the user's own Service still leads to a pod that is deleted. It is set only for a split that
	// has come down to one revision.
	Lingering bool
}

// Order is the wanted state of a route, and of the Services beside it.
type Order struct {
	// Manifest is to be written first, if it is set.
	Manifest *runtime.RawExtension
	// Split is nil for none.
	Split *Split
	// Services are to exist, each selecting the pods that have its value under Label. With Prune, no others are.
	Services map[string]string
	Label    string
	Prune    bool
}
