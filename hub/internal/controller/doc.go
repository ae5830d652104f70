// Package controller reconciles FleetRollouts: it observes the fleet, has packages work and fleet plan, and applies the
// plan at a pace that leaves other rollouts their turn.
package controller

// +kubebuilder:rbac:groups=fleetwave.io,resources=fleetrollouts,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=fleetwave.io,resources=fleetrollouts/status;fleetrevisions/status;rolloutrequests/status,verbs=update;patch
// +kubebuilder:rbac:groups=fleetwave.io,resources=fleetrollouts/finalizers,verbs=update
// +kubebuilder:rbac:groups=fleetwave.io,resources=fleetrevisions,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=fleetwave.io,resources=rolloutapprovals;rolloutrequests,verbs=list;watch;delete
// +kubebuilder:rbac:groups=fleetwave.io,resources=rolloutpolicies;rolloutexemptions,verbs=list;watch
// +kubebuilder:rbac:groups=fleetwave.io,resources=rolloutpolicies/status,verbs=update
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=list;watch
// +kubebuilder:rbac:groups=fleetwave.io,resources=metrictemplates,verbs=get
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch
// +kubebuilder:rbac:groups=fleetwave.io,resources=clusterrolloutstatuses,verbs=get;list;watch
// +kubebuilder:rbac:groups=work.open-cluster-management.io,resources=manifestworks,verbs=get;list;watch;create;patch;delete;execute-as
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=placements;placementdecisions;managedclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=cluster.open-cluster-management.io,resources=managedclustersets;managedclustersetbindings,verbs=get;list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
