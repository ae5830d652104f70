# Each batch must keep its error rate under 1% for three minutes, and then pass a smoke test.
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: checkout
  namespace: default
spec:
  predicates:
  - requiredClusterSelector:
      labelSelector:
        matchLabels: {tier: canary}
---
apiVersion: fleetwave.io/v1alpha1
kind: FleetRollout
metadata:
  name: checkout
  namespace: default
spec:
  placementRefs:
  - name: checkout
  releases:
  - workloadRef: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: checkout}
    rolloutPlan:
      progressDeadline: 10m
      rolloutBatches: [{replicas: 1}, {}]
      canaryMetric:
      - name: errors
        templateRef: {name: error-rate}
        metricsRange: {max: "0.01"}
        interval: 1m
        passAfter: 3
        failAfter: 2
      rolloutWebhooks:
      - type: post-batch-rollout
        name: smoke
        url: http://smoke.default/run
        timeout: 30s
        metadata: {suite: checkout}
  manifestWorkTemplate:
    workload:
      manifests:
      - apiVersion: fleetwave.io/v1alpha1
        kind: MetricTemplate
        metadata:
          name: error-rate
          namespace: default
        spec:
          provider:
            type: prometheus
            address: http://prometheus.monitoring:9090
          # With no errors the first sum is empty, hence the 0. With no requests at all there is no data.
          query: |
            (sum(rate(http_requests_total{namespace="{{ namespace }}",pod=~"{{ updatedPods }}",code=~"5.."}[{{ interval }}])) or vector(0))
              / sum(rate(http_requests_total{namespace="{{ namespace }}",pod=~"{{ updatedPods }}"}[{{ interval }}]))
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: checkout
          namespace: default
        spec:
          replicas: 4
          selector:
            matchLabels: {app: checkout}
          template:
            metadata:
              labels: {app: checkout}
            spec:
              containers:
              - name: checkout
                image: example.com/checkout:v1
