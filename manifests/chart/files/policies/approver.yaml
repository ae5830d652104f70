# An approval names the user who made it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-approver
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [fleetwave.io], apiVersions: ["*"], operations: [CREATE], resources: [rolloutapprovals]}
  validations:
  - expression: object.spec.approvedBy == request.userInfo.username
    messageExpression: "'spec.approvedBy must be your own user name, ' + request.userInfo.username"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-approver
spec:
  policyName: fleetwave-approver
  validationActions: [Deny]
