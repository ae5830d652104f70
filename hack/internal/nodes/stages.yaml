# Every stage is a one-way step that does not look at readiness again, so a Ready condition that a test patches stays.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: node-join
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
    - jq: {key: '.status.conditions[]? | select(.type == "Ready")', operator: DoesNotExist}
  steps:
  - patch:
      subresource: status
      root: status
      template: |
        capacity: {cpu: "1000", memory: 4Ti, ephemeral-storage: 100Ti, pods: "1000"}
        allocatable: {cpu: "1000", memory: 4Ti, ephemeral-storage: 100Ti, pods: "1000"}
        conditions:
        - {type: Ready, status: "True", reason: KubeletReady, lastHeartbeatTime: {{ Now | Quote }}, lastTransitionTime: {{ Now | Quote }}}
---
# A pod that is to become Ready later carries the time in its Ready condition. kwok restarts a relative delay at every
# change to the pod, such as a new label.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-start
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - jq: {key: '.metadata.deletionTimestamp == null and .status.phase == "Pending"', operator: In, values: ["true"]}
  steps:
  - patch:
      subresource: status
      type: strategic
      template: |
        {{ $now := Now | Quote }}
        {{ $delay := dig "metadata" "annotations" "sandbox.fleetwave.io/ready-after" "" . }}
        {{ $broken := list }}
        {{ range concat .spec.containers (or .spec.initContainers list) }}
        {{ if contains "broken" .image }}{{ $broken = append $broken .name }}{{ end }}
        {{ end }}
        {{ $ready := not (or $broken $delay) }}
        {{ $ip := PodIPWith .spec.nodeName (or .spec.hostNetwork false) .metadata.uid .metadata.name .metadata.namespace }}
        metadata:
          uid: {{ .metadata.uid | Quote }}
        status:
          phase: Running
          startTime: {{ $now }}
          hostIP: {{ NodeIPWith .spec.nodeName | Quote }}
          podIP: {{ $ip | Quote }}
          conditions:
          - {type: Initialized, status: "True", lastTransitionTime: {{ $now }}}
          {{ range .spec.readinessGates }}
          - {type: {{ .conditionType | Quote }}, status: "True", lastTransitionTime: {{ $now }}}
          {{ end }}
          {{ range list "ContainersReady" "Ready" }}
          - type: {{ . }}
            lastTransitionTime: {{ $now }}
            status: {{ ternary "True" "False" $ready | Quote }}
            {{ if $broken }}
            reason: ContainersNotReady
            message: "containers with unready status: [{{ join " " $broken }}]"
            {{ else if $delay }}
            reason: ContainersNotReady
            message: "starting until {{ dateInZone "2006-01-02T15:04:05.000Z" (dateModify $delay now) "UTC" }}"
            {{ end }}
          {{ end }}
          containerStatuses:
          {{ range .spec.containers }}
          - name: {{ .name | Quote }}
            image: {{ .image | Quote }}
            ready: {{ not (or $delay (has .name $broken)) }}
            started: true
            restartCount: 0
            state: {running: {startedAt: {{ $now }}}}
          {{ end }}
          initContainerStatuses:
          {{ range .spec.initContainers }}
          - name: {{ .name | Quote }}
            image: {{ .image | Quote }}
            ready: {{ not (has .name $broken) }}
            restartCount: 0
            {{ if .restartPolicy }}
            started: true
            state: {running: {startedAt: {{ $now }}}}
            {{ else }}
            state: {terminated: {exitCode: 0, reason: Completed, startedAt: {{ $now }}, finishedAt: {{ $now }}}}
            {{ end }}
          {{ end }}
---
# kwok does not withdraw a delayed step when the pod stops matching. The resourceVersion makes such a step fail.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-become-ready
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - jq:
        key: >-
          .metadata.deletionTimestamp == null and .status.phase == "Running" and
          any(.status.conditions[]; .type == "Ready" and .status == "False" and (.message // "" | startswith("starting until ")))
        operator: In
        values: ["true"]
  delay:
    durationFrom:
      jq:
        expression: '.status.conditions[] | select(.type == "Ready") | .message | ltrimstr("starting until ")'
  steps:
  - patch:
      subresource: status
      type: strategic
      template: |
        metadata:
          resourceVersion: {{ .metadata.resourceVersion | Quote }}
        status:
          conditions:
          {{ range list "ContainersReady" "Ready" }}
          - {type: {{ . }}, status: "True", reason: null, message: null, lastTransitionTime: {{ Now | Quote }}}
          {{ end }}
          containerStatuses:
          {{ range .status.containerStatuses }}
          - {{ set (deepCopy .) "ready" true | toJson }}
          {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-finish-job
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - jq:
        key: >-
          .metadata.deletionTimestamp == null and .status.phase == "Running" and
          any(.metadata.ownerReferences[]?; .kind == "Job") and
          any(.status.conditions[]; .type == "Ready" and .status == "True")
        operator: In
        values: ["true"]
  steps:
  - patch:
      subresource: status
      root: status
      type: strategic
      template: |
        {{ $now := Now | Quote }}
        phase: Succeeded
        conditions:
        {{ range list "ContainersReady" "Ready" }}
        - {type: {{ . }}, status: "False", reason: PodCompleted, lastTransitionTime: {{ $now }}}
        {{ end }}
        containerStatuses:
        {{ range .spec.containers }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          ready: false
          restartCount: 0
          state: {terminated: {exitCode: 0, reason: Completed, startedAt: {{ $now }}, finishedAt: {{ $now }}}}
        {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-fail-job
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - jq:
        key: >-
          .metadata.deletionTimestamp == null and .status.phase == "Running" and
          any(.metadata.ownerReferences[]?; .kind == "Job") and
          any(.spec.containers[], .spec.initContainers[]?; .image | contains("broken"))
        operator: In
        values: ["true"]
  steps:
  - patch:
      subresource: status
      root: status
      type: strategic
      template: |
        {{ $now := Now | Quote }}
        phase: Failed
        containerStatuses:
        {{ range .spec.containers }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          ready: false
          restartCount: 0
          state: {terminated: {exitCode: 1, reason: Error, startedAt: {{ $now }}, finishedAt: {{ $now }}}}
        {{ end }}
---
# kwok deletes by name alone. A pod with no grace left is already going, and deleting it again could hit the
# StatefulSet pod that takes its name.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-stop
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - jq: {key: '(.metadata.deletionGracePeriodSeconds // 0) > 0', operator: In, values: ["true"]}
  delay:
    durationFrom:
      jq:
        expression: '.metadata.annotations["sandbox.fleetwave.io/stop-after"] // "0s"'
  steps:
  - delete: true
