# The first new pod gets only requests with the header "Fleetwave-Tag: preview". It then gets 1% of the rest, and from
# there its share rises to 100% over five minutes. It needs a Gateway named public.
apiVersion: v1
kind: Service
metadata:
  name: front
  namespace: default
spec:
  selector: {app: front}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: web
  namespace: default
spec:
  parentRefs: [{name: public}]
  rules:
  - backendRefs: [{name: front, port: 80}]
---
apiVersion: fleetwave.io/v1alpha1
kind: BatchRelease
metadata:
  name: front
  namespace: default
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: front}
  rolloutPlan:
    rolloutBatches:
    - {replicas: 1, trafficPercent: 0, pause: 10m}
    - {replicas: 0, trafficPercent: 1, pause: 5m}
    - {}
  traffic:
    httpRoute: web
    service: front
    rolloutDuration: 5m
    drainDelay: 10s
    tags: [{name: preview, revision: Latest}]
  workload:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: front
    spec:
      replicas: 4
      selector:
        matchLabels: {app: front}
      template:
        metadata:
          labels: {app: front}
        spec:
          containers:
          - name: front
            image: example.com/front:v1
