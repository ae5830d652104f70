# Lets OCM's work agent deliver releases, and the templates, routes and OpenKruise kinds that they can name. Nothing
# serves batchreleases/fleet: the policy fleetwave-release-author asks for that right before anyone may write spec.fleet.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetwave-work-agent
  labels:
    open-cluster-management.io/aggregate-to-work: "true"
  # The work agent needs it to remove the rest of the add-on, and later the BatchReleases.
  annotations:
    addon.open-cluster-management.io/deletion-orphan: ""
rules:
- apiGroups: [fleetwave.io]
  resources: [batchreleases, metrictemplates]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [apps.kruise.io]
  resources: [clonesets, statefulsets]
  verbs: [get, list, watch, create, update, patch, delete]
# OCM lets it update a CRD but not patch one, which server-side apply needs.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [patch]
- apiGroups: [fleetwave.io]
  resources: [batchreleases/fleet]
  verbs: [update]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
  verbs: [create]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
  resourceNames: [fleetwave-held-workload, fleetwave-release-author, fleetwave-agent-template-author]
  verbs: [get, update, patch, delete]
