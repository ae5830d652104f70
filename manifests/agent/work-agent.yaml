# Lets OCM's work agent deliver BatchReleases. Nothing serves batchreleases/fleet: the policy fleetwave-release-author
# asks for that right before it lets anyone write spec.fleet.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetwave-work-agent
  labels:
    open-cluster-management.io/aggregate-to-work: "true"
rules:
- apiGroups: [fleetwave.io]
  resources: [batchreleases]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [fleetwave.io]
  resources: [batchreleases/fleet]
  verbs: [update]
