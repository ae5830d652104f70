# Bind it in a namespace, for whoever writes BatchReleases there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetwave-release-author
rules:
- {apiGroups: [fleetwave.io], resources: [batchreleases, metrictemplates], verbs: [get, list, watch, create, update, patch, delete]}
