# A rollout that names an author names whoever last changed its spec.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-change-author
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [fleetwave.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [fleetrollouts]}
  matchConditions:
  - name: names-an-author
    expression: "'fleetwave.io/author' in object.metadata.?annotations.orValue({})"
  - name: spec-or-author-changes
    expression: >-
      oldObject == null || object.spec != oldObject.spec ||
      object.metadata.?annotations[?'fleetwave.io/author'] != oldObject.metadata.?annotations[?'fleetwave.io/author']
  variables:
  # A backup keeps its names, if it is restored by someone who could write in those names anyway.
  - name: restored
    expression: >-
      oldObject == null && 'velero.io/restore-name' in object.metadata.?labels.orValue({}) &&
      authorizer.group('').resource('users').check('impersonate').allowed()
  validations:
  - expression: object.metadata.annotations['fleetwave.io/author'] == request.userInfo.username || variables.restored
    messageExpression: >-
      'the annotation fleetwave.io/author must be your own user name, ' + request.userInfo.username +
      ': set it to that in the same write as the spec, or remove it'
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-change-author
spec:
  policyName: fleetwave-change-author
  validationActions: [Deny]
