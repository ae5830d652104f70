# Lets OCM's work agent deliver releases, and the templates, routes and OpenKruise kinds that they can name. Nothing
# serves batchreleases/fleet: the policy fleetwave-release-author asks for that right before anyone may write spec.fleet.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetwave-work-agent
  labels:
    open-cluster-management.io/aggregate-to-work: "true"
rules:
- apiGroups: [fleetwave.io]
  resources: [batchreleases, metrictemplates]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [apps.kruise.io]
  resources: [clonesets, statefulsets]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [fleetwave.io]
  resources: [batchreleases/fleet]
  verbs: [update]
