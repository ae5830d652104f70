# A new image goes to a third of the pods, one a second, and then waits until someone raises batchPartition.
apiVersion: fleetwave.io/v1alpha1
kind: BatchRelease
metadata:
  name: search
  namespace: default
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: search}
  finalizingPolicy: WaitResume
  rolloutPlan:
    rolloutStrategy: DecreaseFirst
    numBatches: 3
    rolloutBatches:
    - instanceInterval: 1
    - maxUnavailable: 1
    - {}
    batchPartition: 0
  workload:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: search
    spec:
      replicas: 9
      selector:
        matchLabels: {app: search}
      template:
        metadata:
          labels: {app: search}
        spec:
          containers:
          - name: search
            image: example.com/search:v1
