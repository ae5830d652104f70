# The work agent's rights, as on a cluster that joined with OCM's defaults: `admin` everywhere, a few cluster-wide
# kinds, and whatever carries the aggregate-to-work label.
apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management-agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandbox:work-agent
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {open-cluster-management.io/aggregate-to-work: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandbox:work-agent:defaults
  labels: {open-cluster-management.io/aggregate-to-work: "true"}
rules:
- apiGroups: [""]
  resources: [namespaces]
  verbs: [create, update, patch, delete]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [roles, rolebindings, clusterroles, clusterrolebindings]
  verbs: [get, list, watch, create, update, patch, delete, bind, escalate]
- apiGroups: [scheduling.k8s.io, monitoring.coreos.com]
  resources: [priorityclasses, servicemonitors]
  verbs: [get, list, watch, create, update, patch, delete]
# OCM grants no patch on these.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch, create, update, delete]
# OCM grants no delete on these.
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
  verbs: [get, list, watch, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandbox:work-agent:bookkeeping
rules:
- apiGroups: [work.open-cluster-management.io]
  resources: [appliedmanifestworks, appliedmanifestworks/status, appliedmanifestworks/finalizers]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [authorization.k8s.io, authentication.k8s.io]
  resources: [subjectaccessreviews, tokenreviews]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sandbox:work-agent
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "sandbox:work-agent"}
subjects:
- {kind: ServiceAccount, name: klusterlet-work-sa, namespace: open-cluster-management-agent}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sandbox:work-agent:bookkeeping
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "sandbox:work-agent:bookkeeping"}
subjects:
- {kind: ServiceAccount, name: klusterlet-work-sa, namespace: open-cluster-management-agent}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sandbox:work-agent:admin
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "admin"}
subjects:
- {kind: ServiceAccount, name: klusterlet-work-sa, namespace: open-cluster-management-agent}
