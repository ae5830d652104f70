# A request names the user who made it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-requester
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [fleetwave.io], apiVersions: ["*"], operations: [CREATE], resources: [rolloutrequests]}
  validations:
  - expression: object.spec.requestedBy == request.userInfo.username
    messageExpression: "'spec.requestedBy must be your own user name, ' + request.userInfo.username"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-requester
spec:
  policyName: fleetwave-requester
  validationActions: [Deny]
