# Ten pods on every cluster. Change the image and apply again: clusters go one at a time, and each takes one pod and
# watches it for a minute, then five more, then the rest.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: web
  namespace: default
spec:
  # An unreachable cluster keeps its place in the waves.
  tolerations:
  - key: cluster.open-cluster-management.io/unreachable
    operator: Exists
  - key: cluster.open-cluster-management.io/unavailable
    operator: Exists
---
apiVersion: fleetwave.io/v1alpha1
kind: FleetRollout
metadata:
  name: web
  namespace: default
spec:
  placementRefs:
  - name: web
    rolloutStrategy:
      type: Progressive
      progressive:
        maxConcurrency: 1
        progressDeadline: 15m
  releases:
  - workloadRef: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: web}
    rolloutPlan:
      progressDeadline: 30s
      rolloutBatches:
      - {replicas: 1, pause: 1m}
      - replicas: 50%
      - {}
  manifestWorkTemplate:
    workload:
      manifests:
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          namespace: default
        spec:
          replicas: 10
          selector:
            matchLabels: {app: web}
          template:
            metadata:
              labels: {app: web}
            spec:
              containers:
              - name: web
                image: example.com/web:v1
      - apiVersion: v1
        kind: Service
        metadata:
          name: web
          namespace: default
        spec:
          selector: {app: web}
          ports:
          - {port: 80, targetPort: 8080}
