# While a release holds a workload, a change to its template, strategy or pause would start a native rollout that
# ignores the batches. Scaling and deleting stay allowed.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-held-workload
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions:
      - {key: fleetwave.io/held-by, operator: Exists}
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments, statefulsets, daemonsets]}
    - {apiGroups: [apps.kruise.io], apiVersions: ["*"], operations: [UPDATE], resources: [clonesets, statefulsets]}
  matchConditions:
  # OCM can put the agent in any namespace, and anyone can give an account its name.
  - name: not-the-agent
    expression: >-
      !request.userInfo.username.matches('^system:serviceaccount:[^:]+:fleetwave-agent$') ||
      !authorizer.group('fleetwave.io').resource('batchreleases').subresource('status').check('update').allowed()
  - name: held
    expression: oldObject.metadata.?labels['fleetwave.io/held-by'].hasValue()
  variables:
  - name: stillHeld
    expression: object.metadata.?labels['fleetwave.io/held-by'].hasValue()
  - name: sameTemplateAndPause
    expression: >-
      object.spec.template == oldObject.spec.template &&
      dyn(object.spec).?paused.orValue(false) == dyn(oldObject.spec).?paused.orValue(false)
  - name: strategy
    expression: "request.kind.kind == 'Deployment' ? 'strategy' : 'updateStrategy'"
  validations:
  # `kubectl replace` drops the label along with everything else, so removing it excuses no other change.
  - expression: >-
      variables.sameTemplateAndPause &&
      (!variables.stillHeld || dyn(object.spec)[variables.strategy] == dyn(oldObject.spec)[variables.strategy])
    messageExpression: >-
      'BatchRelease ' + oldObject.metadata.labels['fleetwave.io/held-by'] + ' is releasing this ' + request.kind.kind + ',
      so its template, strategy and pause cannot be changed. Change or abort the release; if the agent is gone, first
      remove the label fleetwave.io/held-by'
    reason: Forbidden
  # The agent resizes ReplicaSets under Recreate. Resumed in that state, the Deployment would delete serving pods.
  - expression: variables.stillHeld || request.kind.kind != 'Deployment' || dyn(object.spec).strategy.type == 'RollingUpdate'
    message: set spec.strategy.type to RollingUpdate in the same change that removes the label fleetwave.io/held-by
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-held-workload
spec:
  policyName: fleetwave-held-workload
  validationActions: [Deny]
