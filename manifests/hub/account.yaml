apiVersion: v1
kind: Namespace
metadata:
  name: fleetwave-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetwave-hub
  namespace: fleetwave-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetwave-hub
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetwave-hub}
subjects:
- {kind: ServiceAccount, name: fleetwave-hub, namespace: fleetwave-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fleetwave-hub
  namespace: fleetwave-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fleetwave-hub}
subjects:
- {kind: ServiceAccount, name: fleetwave-hub, namespace: fleetwave-system}
