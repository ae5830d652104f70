# A status looks the same whether or not the hub controller runs, so everyone may read the Lease that tells. The CLI does not know
# the chart's namespace, and lists by name.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetwave-liveness
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [fleetwave-hub], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetwave-liveness
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetwave-liveness}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
