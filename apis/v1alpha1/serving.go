package v1alpha1

// KeepServingAnnotation is "false" on a Service or a renamed workload that is to be sent as it is written, even if that
// takes ready pods from behind a Service.
const KeepServingAnnotation = "fleetwave.io/keep-serving"
