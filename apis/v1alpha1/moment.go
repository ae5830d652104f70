package v1alpha1

const (
	// WhenAnnotation lists, with commas, the moments at which a cluster is sent a manifest. A Job runs at each of them.
	WhenAnnotation = "fleetwave.io/when"
	// OrderAnnotation is a whole number, by default 0. Among the manifests of one moment, the lowest goes first.
	OrderAnnotation = "fleetwave.io/order"
)

// Moment is a value of WhenAnnotation. A cluster's first revision is its install, and each later one an upgrade.
type Moment string

// The moments before anything else of a revision is sent, and after all of that is healthy.
const (
	PreInstall  Moment = "pre-install"
	PostInstall Moment = "post-install"
	PreUpgrade  Moment = "pre-upgrade"
	PostUpgrade Moment = "post-upgrade"
)

// Moments returns them all.
func Moments() []Moment { return []Moment{PreInstall, PostInstall, PreUpgrade, PostUpgrade} }
