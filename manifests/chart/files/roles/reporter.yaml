---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetwave-reporter
rules:
- apiGroups:
  - fleetwave.io
  resources:
  - clusteragentstatuses
  - clusterrolloutstatuses
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
