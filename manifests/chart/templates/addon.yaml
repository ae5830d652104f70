{{- if and (eq .Values.mode "hub") .Values.addon.create }}
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  name: fleetwave
  annotations: {addon.open-cluster-management.io/lifecycle: addon-manager}
spec:
  addOnMeta:
    displayName: Fleetwave
    description: Releases workloads in batches of pods, with gates and traffic shifting
  installStrategy: {{ toJson .Values.addon.installStrategy }}
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addontemplates
    defaultConfig: {name: fleetwave}
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnTemplate
metadata:
  name: fleetwave
spec:
  addonName: fleetwave
  # There are no hubPermissions, since CurrentCluster would let each cluster into every other's namespace. The hub
  # controller binds the role fleetwave-reporter itself.
  registration:
  - {type: KubeClient, kubeClient: {}}
  agentSpec:
    workload:
      manifests:
      {{- range include "fleetwave.agent" . | splitList "\n---\n" }}
      {{- with fromYaml . }}
      - {{ toJson . }}
      {{- end }}
      {{- end }}
{{- end }}
