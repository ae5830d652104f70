package addon

import (
	"context"
	"errors"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	rbacv1apply "k8s.io/client-go/applyconfigurations/rbac/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// +kubebuilder:rbac:groups=addon.open-cluster-management.io,resources=managedclusteraddons,resourceNames=fleetwave,verbs=list;watch
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=rolebindings,resourceNames=fleetwave-reporter,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=fleetwave-reporter,verbs=bind
// +kubebuilder:rbac:groups=fleetwave.io,resources=clusterrolloutstatuses,verbs=list;delete

// reporter names the ClusterRole for reports, and its binding in each cluster's namespace.
const reporter = "fleetwave-reporter"

// BindingSelector picks ours from all RoleBindings.
var BindingSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, reporter)

// access lets each cluster that has the add-on write its own reports, and no others. OCM's CurrentCluster permission
// would also bind a group that every cluster's credential is in.
type access struct{ client.Client }

// Setup adds that controller to a manager, whose cache must use Selector and BindingSelector.
func Setup(manager ctrl.Manager) error {
	byCluster := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: o.GetNamespace(), Name: Name}}}
	})
	return ctrl.NewControllerManagedBy(manager).Named("fleetwave-addon").
		For(&addonv1alpha1.ManagedClusterAddOn{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&rbacv1.RoleBinding{}, byCluster).
		Complete(access{manager.GetClient()})
}

func (a access) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster := request.Namespace
	enabled, err := a.find(ctx, request.NamespacedName, &addonv1alpha1.ManagedClusterAddOn{})
	if err != nil {
		return ctrl.Result{}, err
	}
	var binding rbacv1.RoleBinding
	bound, err := a.find(ctx, client.ObjectKey{Namespace: cluster, Name: reporter}, &binding)
	if err != nil {
		return ctrl.Result{}, err
	}
	switch {
	case enabled && !equality.Semantic.DeepEqual(binding.Subjects, subjects(cluster)):
		return ctrl.Result{}, a.grant(ctx, cluster)
	case !enabled && bound:
		return ctrl.Result{}, revoke(ctx, a.Client, cluster)
	default:
		return ctrl.Result{}, nil
	}
}

// find gets an object, and reports whether it exists.
func (a access) find(ctx context.Context, key client.ObjectKey, object client.Object) (bool, error) {
	err := a.Get(ctx, key, object)
	return err == nil, client.IgnoreNotFound(err)
}

// subjects are what OCM issues to the add-on of one cluster: a certificate, or with its token driver an account.
func subjects(cluster string) []rbacv1.Subject {
	group := fmt.Sprintf("system:open-cluster-management:cluster:%s:addon:%s", cluster, Name)
	return []rbacv1.Subject{
		{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: group},
		{Kind: rbacv1.ServiceAccountKind, Namespace: cluster, Name: Name + "-agent"},
	}
}

// grant applies, because RBAC can hold a create to one name only if it comes that way.
func (a access) grant(ctx context.Context, cluster string) error {
	role := rbacv1apply.RoleRef().WithAPIGroup(rbacv1.GroupName).WithKind("ClusterRole").WithName(reporter)
	binding := rbacv1apply.RoleBinding(reporter, cluster).WithRoleRef(role)
	for _, s := range subjects(cluster) {
		binding.WithSubjects(rbacv1apply.Subject().WithAPIGroup(s.APIGroup).WithKind(s.Kind).WithNamespace(s.Namespace).WithName(s.Name))
	}
	return a.Apply(ctx, binding, client.FieldOwner("fleetwave-hub"), client.ForceOwnership)
}

// revoke also deletes the reports, which no agent keeps true any more. The binding goes last, as the mark of what is
// left to do.
func revoke(ctx context.Context, c client.Client, cluster string) error {
	var reports v1alpha1.ClusterRolloutStatusList
	err := c.List(ctx, &reports, client.InNamespace(cluster))
	for _, report := range reports.Items {
		err = errors.Join(err, client.IgnoreNotFound(c.Delete(ctx, &report)))
	}
	agent := &v1alpha1.ClusterAgentStatus{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: v1alpha1.AgentStatusName}}
	err = errors.Join(err, client.IgnoreNotFound(c.Delete(ctx, agent)))
	if err != nil {
		return fmt.Errorf("deleting the reports of %s: %w", cluster, err)
	}
	return client.IgnoreNotFound(c.Delete(ctx, &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: reporter}}))
}
