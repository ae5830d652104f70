# A StatefulSet and a DaemonSet, released together: in each cluster both succeed, or both revert.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: store
  namespace: default
spec: {}
---
apiVersion: fleetwave.io/v1alpha1
kind: FleetRollout
metadata:
  name: store
  namespace: default
spec:
  placementRefs:
  - name: store
    rolloutStrategy:
      type: Progressive
      progressive: {maxConcurrency: 2}
  releases:
  - workloadRef: {apiVersion: apps/v1, kind: StatefulSet, namespace: default, name: store}
    rolloutPlan:
      rolloutBatches: [{podList: [store-0], pause: 1m}, {}]
  - workloadRef: {apiVersion: apps/v1, kind: DaemonSet, namespace: default, name: cache}
    rolloutPlan:
      rolloutBatches: [{upTo: 1, pause: 1m}, {upTo: 50%}]
  manifestWorkTemplate:
    workload:
      manifests:
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata:
          name: store
          namespace: default
        spec:
          replicas: 3
          selector:
            matchLabels: {app: store}
          template:
            metadata:
              labels: {app: store}
            spec:
              containers:
              - {name: store, image: "example.com/store:v1"}
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata:
          name: cache
          namespace: default
        spec:
          selector:
            matchLabels: {app: cache}
          template:
            metadata:
              labels: {app: cache}
            spec:
              containers:
              - {name: cache, image: "example.com/cache:v1"}
