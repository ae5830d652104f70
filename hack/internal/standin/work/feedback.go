package work

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"
	workv1 "open-cluster-management.io/api/work/v1"
)

const feedbackSynced = "StatusFeedbackSynced"

// wellKnownStatus holds the values of the WellKnownStatus rule, by apiVersion and kind.
var wellKnownStatus = map[string][]workv1.JsonPath{
	"apps/v1 Deployment": {
		{Name: "ReadyReplicas", Path: ".status.readyReplicas"},
		{Name: "Replicas", Path: ".status.replicas"},
		{Name: "AvailableReplicas", Path: ".status.availableReplicas"},
	},
	"apps/v1 DaemonSet": {
		{Name: "NumberReady", Path: ".status.numberReady"},
		{Name: "DesiredNumberScheduled", Path: ".status.desiredNumberScheduled"},
		{Name: "NumberAvailable", Path: ".status.numberAvailable"},
	},
	"batch/v1 Job": {
		{Name: "JobComplete", Path: `.status.conditions[?(@.type=="Complete")].status`},
		{Name: "JobSucceeded", Path: ".status.succeeded"},
	},
	"v1 Pod": {
		{Name: "PodReady", Path: `.status.conditions[?(@.type=="Ready")].status`},
		{Name: "PodPhase", Path: ".status.phase"},
	},
}

func reportFeedback(entry *workv1.ManifestCondition, object *unstructured.Unstructured, rules []workv1.FeedbackRule) {
	var failures error
	entry.StatusFeedbacks.Values = nil
	for _, rule := range rules {
		paths := rule.JsonPaths
		if rule.Type == workv1.WellKnownStatusType {
			paths = wellKnownStatus[object.GetAPIVersion()+" "+object.GetKind()]
			if paths == nil {
				failures = errors.Join(failures, fmt.Errorf("the kind %s has no well-known status", object.GetKind()))
			}
		}
		for _, path := range paths {
			value, err := readField(object, path)
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", path.Name, err))
			} else if value.Type != "" {
				entry.StatusFeedbacks.Values = append(entry.StatusFeedbacks.Values, workv1.FeedbackValue{Name: path.Name, Value: value})
			}
		}
	}
	synced := metav1.Condition{Type: feedbackSynced, Status: metav1.ConditionTrue, Reason: feedbackSynced}
	switch {
	case failures != nil:
		synced.Status = metav1.ConditionFalse
		synced.Reason = "StatusFeedbackSyncFailed"
		synced.Message = failures.Error()
	case len(rules) == 0:
		synced.Reason = "NoStatusFeedbackSynced"
	}
	meta.SetStatusCondition(&entry.Conditions, synced)
}

// readField returns the zero value for a field that is absent.
func readField(object *unstructured.Unstructured, path workv1.JsonPath) (workv1.FieldValue, error) {
	if path.Version != "" && path.Version != object.GroupVersionKind().Version {
		return workv1.FieldValue{}, fmt.Errorf("the object is not of version %s", path.Version)
	}
	query := jsonpath.New(path.Name).AllowMissingKeys(true)
	if err := query.Parse("{" + path.Path + "}"); err != nil {
		return workv1.FieldValue{}, err
	}
	results, err := query.FindResults(object.Object)
	if err != nil || len(results) == 0 || len(results[0]) == 0 {
		return workv1.FieldValue{}, err
	}
	switch value := results[0][0].Interface().(type) {
	case nil:
		return workv1.FieldValue{}, nil
	case int64:
		return workv1.FieldValue{Type: workv1.Integer, Integer: &value}, nil
	case string:
		return workv1.FieldValue{Type: workv1.String, String: &value}, nil
	case bool:
		return workv1.FieldValue{Type: workv1.Boolean, Boolean: &value}, nil
	default:
		return workv1.FieldValue{}, errors.New("the value is not an integer, a string or a boolean")
	}
}
