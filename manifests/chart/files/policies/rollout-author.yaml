# The hub acts with its own rights, so a FleetRollout must give its author none that they lack. A FleetRevision is
# checked too, since an undo would send it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-rollout-author
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [fleetwave.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [fleetrollouts, fleetrevisions]}
  matchConditions:
  - name: spec-changes
    expression: oldObject == null || object.spec != oldObject.spec
  variables:
  - name: account
    expression: object.spec.?manifestWorkTemplate.?executor.?subject.?serviceAccount
  validations:
  - expression: >-
      !variables.account.hasValue() ||
      authorizer.group('work.open-cluster-management.io').resource('manifestworks').namespace(request.namespace)
        .name('system:serviceaccount:' + variables.account.value().namespace + ':' + variables.account.value().name)
        .check('execute-as').allowed()
    message: spec.manifestWorkTemplate.executor needs the right execute-as on manifestworks, for that service account
    reason: Forbidden
  - expression: >-
      !object.spec.?placementRefs.orValue([]).exists(s,
        s.?gates.?rolloutWebhooks.orValue([]).exists(h, has(h.headersFrom) || has(h.caFrom))) ||
      authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()
    message: headersFrom or caFrom in a stage's gates needs the right to read Secrets in this namespace
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-rollout-author
spec:
  policyName: fleetwave-rollout-author
  validationActions: [Deny]
