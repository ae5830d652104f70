# Lets OCM's work agent deliver releases, their templates, and the OpenKruise kinds that they can name. Nothing serves
# batchreleases/fleet: the policy fleetwave-release-author asks for that right before it lets anyone write spec.fleet.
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
- apiGroups: [apps.kruise.io]
  resources: [clonesets, statefulsets]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [fleetwave.io]
  resources: [batchreleases/fleet]
  verbs: [update]
