# A stop switch that names a user names the one who threw it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-suspender
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [fleetwave.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [rolloutpolicies]}
  matchConditions:
  - name: names-a-user
    expression: object.spec.?suspendedBy.orValue('') != ''
  - name: name-changes-or-switch-is-thrown
    expression: >-
      oldObject == null || object.spec.?suspendedBy != oldObject.spec.?suspendedBy ||
      object.spec.?suspend.orValue(false) && !oldObject.spec.?suspend.orValue(false)
  variables:
  # A backup keeps its names, if it is restored by someone who could write in those names anyway.
  - name: restored
    expression: >-
      oldObject == null && 'velero.io/restore-name' in object.metadata.?labels.orValue({}) &&
      authorizer.group('').resource('users').check('impersonate').allowed()
  validations:
  - expression: object.spec.suspendedBy == request.userInfo.username || variables.restored
    messageExpression: >-
      'spec.suspendedBy must be your own user name, ' + request.userInfo.username + ': set it to that in the same write, or remove it'
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-suspender
spec:
  policyName: fleetwave-suspender
  validationActions: [Deny]
