# An exemption names the user who made it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-exempter
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [fleetwave.io], apiVersions: ["*"], operations: [CREATE], resources: [rolloutexemptions]}
  validations:
  - expression: object.spec.exemptedBy == request.userInfo.username
    messageExpression: "'spec.exemptedBy must be your own user name, ' + request.userInfo.username"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-exempter
spec:
  policyName: fleetwave-exempter
  validationActions: [Deny]
