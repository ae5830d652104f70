package traffic

import "k8s.io/apimachinery/pkg/types"

// Facts is what a release needs to know about its routes, which it treats as one.
type Facts struct {
	// Failed names the routes and Services that are missing or wrong, and Pending one that the gateway has yet to take up.
	Failed, Pending string
	// Unfit says why a route that works as it is would not once it is split.
	Unfit string
	// LeftOut names other routes that send to the Service, and Untagged the rules that the tags do not apply to.
	LeftOut, Untagged []string
	// Rejected is true if a gateway has refused a route as it stands.
	Rejected bool
	// Routes is false if no route sends anything to the Service. No request can then be lost.
	Routes bool
	// Observed is true if every gateway has seen its routes as they stand, whatever its verdict.
	Observed bool

	// UIDs has an entry for each route that exists, and AsWritten its manifest without any split.
	UIDs      map[string]types.UID
	AsWritten Manifests
	// Split is this release's, as a route has it. Intact is false if the routes differ, or someone has overwritten one.
	Split  *Split
	Intact bool
	// Endpoints has an entry for each Service of the release, with the number of its ready endpoints.
	Endpoints map[string]int
	// Lingering is true if the user's own Service still leads to a pod that is deleted. It is set only for a split that
	// has come down to one revision.
	Lingering bool
}

// Order is the wanted state of the routes, and of the Services beside them.
type Order struct {
	// Manifests are to be written first.
	Manifests Manifests
	// Split is nil for none.
	Split *Split
	// Services are to exist, each selecting the pods that have its value under Label. With Prune, no others are.
	Services map[string]string
	Label    string
	Prune    bool
}
