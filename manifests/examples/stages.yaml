# Staging goes first. Production then waits for an approval, and goes one cluster at a time. Each cluster learns its
# own name and region, and small ones run two pods. If a cluster fails, all go back.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: staging
  namespace: default
spec:
  predicates:
  - requiredClusterSelector:
      labelSelector:
        matchLabels: {env: staging}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: production
  namespace: default
spec:
  predicates:
  - requiredClusterSelector:
      labelSelector:
        matchLabels: {env: production}
---
apiVersion: fleetwave.io/v1alpha1
kind: FleetRollout
metadata:
  name: ledger
  namespace: default
spec:
  onFailure: Rollback
  targetNamespace: default
  placementRefs:
  - name: staging
  - name: production
    after: [staging]
    approval: Once
    rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 1, progressDeadline: 30m}}
  releaseDefaults:
    rolloutPlan:
      rolloutBatches: [{replicas: 1, pause: 1m}, {}]
  overrides:
  - target: {kind: ConfigMap, name: ledger}
    patch: [{op: add, path: /data/SITE, value: "{{ cluster.name }}.{{ cluster.labels.region }}"}]
  - clusterSelector: {matchLabels: {size: small}}
    target: {kind: Deployment, name: ledger}
    patch: [{op: replace, path: /spec/replicas, value: 2}]
  manifestWorkTemplate:
    workload:
      manifests:
      - apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ledger
        data:
          CURRENCY: EUR
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: ledger
        spec:
          replicas: 3
          selector:
            matchLabels: {app: ledger}
          template:
            metadata:
              labels: {app: ledger}
            spec:
              containers:
              - name: ledger
                image: example.com/ledger:v1
                envFrom: [{configMapRef: {name: ledger}}]
