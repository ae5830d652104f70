{{/*
All that a managed cluster needs. OCM's add-on manager replaces whatever stands between double braces, in any string.
*/}}
{{- define "fleetwave.agent" -}}
{{- $alone := eq .Values.mode "agent" }}
{{- $namespace := ternary .Release.Namespace "open-cluster-management-agent-addon" $alone }}
{{- $keep := ternary (dict "helm.sh/resource-policy" "keep") (dict "addon.open-cluster-management.io/deletion-orphan" "") $alone }}
{{- if not $alone }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
  annotations: {{ toJson $keep }}
---
{{ .Files.Get "files/roles/work-agent.yaml" }}
{{- end }}
{{ include "fleetwave.crds" (dict "root" . "keep" $keep "plurals" (list "batchreleases" "metrictemplates")) }}
{{ .Files.Get "files/roles/agent.yaml" }}
---
{{ .Files.Get "files/roles/release-author.yaml" }}
---
{{ include "fleetwave.account" (dict "name" "fleetwave-agent" "namespace" $namespace "addOn" (not $alone)) }}
---
{{ .Files.Get "files/policies/held-workload.yaml" }}
---
{{ .Files.Get "files/policies/release-author.yaml" }}
---
{{- /* A hub that manages itself has both, and each must go with its own side. */}}
{{ .Files.Get "files/policies/template-author.yaml" | replace "fleetwave-template-author" "fleetwave-agent-template-author" }}
---
{{ include "fleetwave.deployment" (dict "root" . "side" "agent" "namespace" $namespace "replicas" 1 "args" (list) "addOn" (not $alone)) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fleetwave-agent-uninstall
  namespace: {{ quote $namespace }}
  annotations: {{ ternary (include "fleetwave.beforeDelete" 0) `{addon.open-cluster-management.io/addon-pre-delete: ""}` $alone }}
spec:
  backoffLimit: 1000
  template:
    spec:
      restartPolicy: OnFailure
      {{- include "fleetwave.pod" (dict "root" . "side" "agent" "args" (list "--uninstall=$(POD_NAMESPACE)/fleetwave-agent")) | nindent 6 }}
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
      {{- /* OCM gives these to a Deployment, but not to a Job. The agent adds the registry mirror and the node placement. */}}
      {{- if not $alone }}
        - {name: CLUSTER_NAME, value: "{{ `{{CLUSTER_NAME}}` }}"}
        - {name: HUB_KUBECONFIG, value: /managed/hub-kubeconfig/kubeconfig}
        volumeMounts:
        - {name: hub-kubeconfig, mountPath: /managed/hub-kubeconfig}
      volumes:
      - name: hub-kubeconfig
        secret: {secretName: fleetwave-hub-kubeconfig, optional: true}
      {{- end }}
{{- end }}
