apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management-hub
---
# OCM keeps these two cluster sets on every hub.
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSet
metadata:
  name: global
spec:
  clusterSelector: {selectorType: LabelSelector, labelSelector: {}}
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSet
metadata:
  name: default
spec:
  clusterSelector: {selectorType: ExclusiveClusterSetLabel}
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata: {name: global, namespace: default}
spec:
  clusterSet: global
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata: {name: default, namespace: default}
spec:
  clusterSet: default
---
# For the stand-ins, bound in each cluster's namespace. OCM's registration controller grants its own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandbox:klusterlet
rules:
- apiGroups: [work.open-cluster-management.io]
  resources: [manifestworks, manifestworks/status]
  verbs: [get, list, watch, update, patch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [managed-cluster-lease]
  verbs: [get, update]
---
# For OCM's registration agents, until they have a certificate.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandbox:bootstrap
rules:
- apiGroups: [certificates.k8s.io, cluster.open-cluster-management.io]
  resources: [certificatesigningrequests, managedclusters]
  verbs: [get, list, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sandbox:bootstrap
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "sandbox:bootstrap"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: User, name: "sandbox:bootstrap"}
