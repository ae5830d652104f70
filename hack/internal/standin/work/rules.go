package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	workv1 "open-cluster-management.io/api/work/v1"
	celcommon "open-cluster-management.io/sdk-go/pkg/cel/common"
	cellibrary "open-cluster-management.io/sdk-go/pkg/cel/library"
)

// completeWhen is the well-known Complete condition, by apiVersion and kind. Having failed counts as complete.
var completeWhen = map[string]string{
	"batch/v1 Job": `has(object.status.conditions) && ` +
		`object.status.conditions.exists(c, c.status == "True" && c.type in ["Complete", "Failed"])`,
	"v1 Pod": `object.status.phase == "Succeeded" || object.status.phase == "Failed"`,
}

// ruleEvaluator runs conditionRules in OCM's CEL environment.
type ruleEvaluator struct {
	rule, message *cel.Env
}

func newRuleEvaluator() (*ruleEvaluator, error) {
	rule, err := cel.NewEnv(slices.Concat(celcommon.BaseEnvOpts,
		[]cel.EnvOption{cellibrary.ConditionsLib(), cel.Variable("object", cel.DynType)})...)
	if err != nil {
		return nil, err
	}
	message, err := rule.Extend(cel.Variable("result", cel.BoolType))
	return &ruleEvaluator{rule: rule, message: message}, err
}

func (e *ruleEvaluator) evaluate(ctx context.Context, object *unstructured.Unstructured, rules []workv1.ConditionRule) []metav1.Condition {
	var conditions []metav1.Condition
	for _, rule := range rules {
		if rule.Type == workv1.WellKnownConditionsType {
			expression, known := completeWhen[object.GetAPIVersion()+" "+object.GetKind()]
			if !known || rule.Condition != workv1.ManifestComplete {
				continue
			}
			rule.CelExpressions = []string{expression}
		}
		conditions = append(conditions, e.condition(ctx, object, rule))
	}
	return conditions
}

// condition is True if every expression is. An error makes it False.
func (e *ruleEvaluator) condition(ctx context.Context, object *unstructured.Unstructured, rule workv1.ConditionRule) metav1.Condition {
	condition := metav1.Condition{Type: rule.Condition, Status: metav1.ConditionFalse, Reason: workv1.ConditionRuleEvaluated}
	holds := true
	for _, expression := range rule.CelExpressions {
		var err error
		holds, err = run[bool](ctx, e.rule, expression, map[string]any{"object": object.Object})
		if err != nil {
			condition.Reason = workv1.ConditionRuleExpressionError
			condition.Message = err.Error()
			return condition
		}
		if !holds {
			break
		}
	}
	fallback := "Manifest is not " + rule.Condition
	if holds {
		condition.Status = metav1.ConditionTrue
		fallback = "Manifest is " + rule.Condition
	}
	if rule.MessageExpression != "" {
		var err error
		variables := map[string]any{"object": object.Object, "result": holds}
		condition.Message, err = run[string](ctx, e.message, rule.MessageExpression, variables)
		if err != nil {
			condition.Message = err.Error()
		}
	}
	condition.Message = cmp.Or(condition.Message, rule.Message, fallback)
	return condition
}

func run[T bool | string](ctx context.Context, env *cel.Env, expression string, variables map[string]any) (result T, err error) {
	ast, issues := env.Compile(expression)
	if err := issues.Err(); err != nil {
		return result, err
	}
	program, err := env.Program(ast, cel.CostLimit(celconfig.PerCallLimit),
		cel.CostTracking(&celcommon.BaseEnvCostEstimator{CostEstimator: &cellibrary.CostEstimator{}}))
	if err != nil {
		return result, err
	}
	value, _, err := program.ContextEval(ctx, variables)
	if err != nil {
		return result, err
	}
	result, ok := value.Value().(T)
	if !ok {
		return result, fmt.Errorf("the expression gives a %s, not a %T", value.Type().TypeName(), result)
	}
	return result, nil
}
