package fleet

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hack/internal/process"
)

// startWorkWebhook runs the stand-in beside OCM's own controllers too, since OCM's webhook would listen on every interface.
// A measured hub has none, so that its figures are those of the controller.
func (f *fleet) startWorkWebhook(ctx context.Context) error {
	const name = "hub-work-webhook"
	if f.Measured {
		return nil
	}
	if err := f.run(ctx, process.Spec{Name: name, Path: f.Self, Probe: process.ProbeListen, Args: []string{
		"work-webhook", "--listen=" + process.ProbeAddress, "--cert=" + f.hub.file("serving.crt"), "--key=" + f.hub.file("serving.key"),
	}}); err != nil {
		return err
	}
	record, err := f.processes.Lookup(name)
	if err != nil {
		return err
	}
	return f.hub.create(ctx, &admissionv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "sandbox-manifestworks"},
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name:         "manifestworks.sandbox.fleetwave.io",
			ClientConfig: admissionv1.WebhookClientConfig{URL: new("https://" + record.Address), CABundle: f.hub.authority.Cert},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
				Rule:       admissionv1.Rule{APIGroups: []string{workv1.GroupName}, APIVersions: []string{"*"}, Resources: []string{"manifestworks"}},
			}},
			SideEffects:             new(admissionv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	})
}
