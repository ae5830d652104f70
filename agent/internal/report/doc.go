// Package report tells the hub where this cluster's releases stand. It only reads BatchReleases, so a hub that is slow
// or gone never holds up a release.
package report

// The role is bound on the hub, in the cluster's own namespace.
// +kubebuilder:rbac:groups=fleetwave.io,resources=clusterrolloutstatuses;clusteragentstatuses,verbs=get;list;watch;create;update;delete
