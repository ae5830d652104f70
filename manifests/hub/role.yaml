---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetwave-hub
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclusters
  - managedclustersetbindings
  - managedclustersets
  - placementdecisions
  - placements
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - fleetwave.io
  resources:
  - clusterrolloutstatuses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - fleetwave.io
  resources:
  - fleetrevisions
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - fleetwave.io
  resources:
  - fleetrevisions/status
  - fleetrollouts/status
  verbs:
  - patch
  - update
- apiGroups:
  - fleetwave.io
  resources:
  - fleetrollouts
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - fleetwave.io
  resources:
  - fleetrollouts/finalizers
  verbs:
  - update
- apiGroups:
  - fleetwave.io
  resources:
  - metrictemplates
  verbs:
  - get
- apiGroups:
  - fleetwave.io
  resources:
  - rolloutapprovals
  verbs:
  - delete
  - list
  - watch
- apiGroups:
  - work.open-cluster-management.io
  resources:
  - manifestworks
  verbs:
  - create
  - delete
  - execute-as
  - get
  - list
  - patch
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fleetwave-hub
  namespace: fleetwave-system
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - update
