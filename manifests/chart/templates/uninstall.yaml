{{- /* The rights to remove the add-on exist only while Helm uninstalls. */}}
{{- if eq .Values.mode "hub" }}
{{- $namespace := quote .Release.Namespace }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetwave-uninstall
  namespace: {{ $namespace }}
  annotations: {{ include "fleetwave.beforeDelete" 0 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetwave-uninstall
  annotations: {{ include "fleetwave.beforeDelete" 0 }}
rules:
- {apiGroups: [addon.open-cluster-management.io], resources: [clustermanagementaddons], resourceNames: [fleetwave], verbs: [patch]}
- {apiGroups: [addon.open-cluster-management.io], resources: [managedclusteraddons], resourceNames: [fleetwave], verbs: [list, delete]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], resourceNames: [fleetwave-reporter], verbs: [list, delete]}
- {apiGroups: [apps], resources: [deployments], resourceNames: [fleetwave-hub], verbs: [get, patch]}
- {apiGroups: [fleetwave.io], resources: [clusterrolloutstatuses], verbs: [list, delete]}
- {apiGroups: [fleetwave.io], resources: [fleetrollouts, fleetrevisions], verbs: [list, patch]}
- {apiGroups: [""], resources: [secrets], verbs: [list, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetwave-uninstall
  annotations: {{ include "fleetwave.beforeDelete" 0 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetwave-uninstall}
subjects:
- {kind: ServiceAccount, name: fleetwave-uninstall, namespace: {{ $namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fleetwave-hub-uninstall
  namespace: {{ $namespace }}
  annotations: {{ include "fleetwave.beforeDelete" 1 }}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      {{- $args := list (printf "--uninstall=%s/fleetwave-hub" .Release.Namespace) }}
      {{- include "fleetwave.pod" (dict "root" . "side" "hub" "account" "fleetwave-uninstall" "args" $args) | nindent 6 }}
{{- end }}
