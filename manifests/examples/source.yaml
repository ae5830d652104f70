# A Helm chart on every cluster, with fewer replicas on the small ones, and a ConfigMap from the hub. Put in your own chart.
# A new version, new values or a change to the ConfigMap goes through the clusters a tenth at a time.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: shop
  namespace: default
spec:
  tolerations:
  - {key: cluster.open-cluster-management.io/unreachable, operator: Exists}
  - {key: cluster.open-cluster-management.io/unavailable, operator: Exists}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-flags
  namespace: default
data:
  checkout: "on"
---
apiVersion: fleetwave.io/v1alpha1
kind: FleetRollout
metadata:
  name: shop
  namespace: default
spec:
  targetNamespace: default
  placementRefs:
  - name: shop
    rolloutStrategy:
      type: Progressive
      progressive: {maxConcurrency: 10%, progressDeadline: 15m}
  source:
    helm:
      repository: https://charts.example.com
      chart: shop
      version: 1.0.0
      values: {replicas: 4}
  overrides:
  - clusterSelector: {matchLabels: {size: small}}
    helmValues: {replicas: 2}
  manifestsFrom:
  - {kind: ConfigMap, name: shop-flags}
  releaseDefaults:
    rolloutPlan:
      rolloutBatches:
      - {replicas: 1, pause: 1m}
      - {}
