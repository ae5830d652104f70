# For one cluster with no hub. The agent adopts the Deployment if it exists, and creates it otherwise. Change the image
# and apply again to release it.
apiVersion: fleetwave.io/v1alpha1
kind: BatchRelease
metadata:
  name: api
  namespace: default
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: api}
  onFailure: Revert
  rolloutPlan:
    progressDeadline: 30s
    rolloutBatches:
    - {replicas: 1, pause: 1s}
    - {}
  workload:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: api
    spec:
      replicas: 4
      selector:
        matchLabels: {app: api}
      template:
        metadata:
          labels: {app: api}
        spec:
          containers:
          - name: api
            image: example.com/api:v1
