apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management-agent-addon
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetwave-agent
  namespace: open-cluster-management-agent-addon
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetwave-agent
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetwave-agent}
subjects:
- {kind: ServiceAccount, name: fleetwave-agent, namespace: open-cluster-management-agent-addon}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fleetwave-agent
  namespace: open-cluster-management-agent-addon
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fleetwave-agent}
subjects:
- {kind: ServiceAccount, name: fleetwave-agent, namespace: open-cluster-management-agent-addon}
