package manifest

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// FieldManager is the name under which the agent writes.
const FieldManager = "fleetwave-agent"

// These begin the names that are a reloader's, whoever has written them. A tool that replaces a workload takes over all its fields.
var (
	reloaderAnnotations = []string{"reloader.stakater.com/last-reloaded-from", "wave.pusher.com/config-hash"}
	reloaderVariables   = []string{"STAKATER_"}
)

// marks are the annotations and variables that other controllers have added to a pod template, which is how a reloader restarts
// pods. They are no drift: undoing one would stop that restart, or restart every pod again.
type marks struct {
	annotations map[string]string
	// variables are by the name of their container.
	variables map[string][]corev1.EnvVar
}

// marksOn goes by who owns each field. What a writer of whole manifests owns is no mark, so it goes once no manifest has it.
// Nor is a variable that a person has set with kubectl, since that changes what the pods do.
func marksOn(template corev1.PodTemplateSpec, managers []metav1.ManagedFieldsEntry) marks {
	ofManifests, ofPeople, ofControllers := ownersIn(managers)
	m := marks{annotations: map[string]string{}, variables: map[string][]corev1.EnvVar{}}
	for name, value := range template.Annotations {
		path := fieldpath.MakePathOrDie("spec", "template", "metadata", "annotations", name)
		added := !ofManifests.Has(path) && (ofPeople.Has(path) || ofControllers.Has(path))
		if name != restartAnnotation && (added || beginsWith(name, reloaderAnnotations)) {
			m.annotations[name] = value
		}
	}
	for _, container := range template.Spec.Containers {
		for _, variable := range container.Env {
			path := fieldpath.MakePathOrDie("spec", "template", "spec", "containers", fieldpath.KeyByFields("name", container.Name),
				"env", fieldpath.KeyByFields("name", variable.Name), "name")
			if !ofManifests.Has(path) && ofControllers.Has(path) || beginsWith(variable.Name, reloaderVariables) {
				m.variables[container.Name] = append(m.variables[container.Name], variable)
			}
		}
	}
	return m
}

// ownersIn knows whoever installed a workload by its selector, which nobody can change later.
func ownersIn(managers []metav1.ManagedFieldsEntry) (ofManifests, ofPeople, ofControllers *fieldpath.Set) {
	ofManifests, ofPeople, ofControllers = fieldpath.NewSet(), fieldpath.NewSet(), fieldpath.NewSet()
	for _, manager := range managers {
		owned := fieldpath.NewSet()
		if manager.Subresource != "" || manager.FieldsV1 == nil || owned.FromJSON(bytes.NewReader(manager.FieldsV1.GetRawBytes())) != nil {
			continue
		}
		installed := owned.Has(fieldpath.MakePathOrDie("spec", "selector"))
		switch {
		case installed, beginsWith(manager.Manager, []string{FieldManager, "work-agent"}):
			ofManifests = ofManifests.Union(owned)
		case strings.HasPrefix(manager.Manager, "kubectl"):
			ofPeople = ofPeople.Union(owned)
		default:
			ofControllers = ofControllers.Union(owned)
		}
	}
	return ofManifests, ofPeople, ofControllers
}

func beginsWith(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func named(name string) func(corev1.EnvVar) bool {
	return func(variable corev1.EnvVar) bool { return variable.Name == name }
}

// putOn gives a manifest's template the marks of the live one, and returns those that it lacked. Where it sets the same name
// its own value stands, unless the name is a reloader's.
func (m marks) putOn(template *corev1.PodTemplateSpec, live corev1.PodTemplateSpec) marks {
	added := marks{annotations: map[string]string{}, variables: map[string][]corev1.EnvVar{}}
	for name, value := range m.annotations {
		_, set := template.Annotations[name]
		if !set {
			added.annotations[name] = value
		}
		if !set || beginsWith(name, reloaderAnnotations) {
			metav1.SetMetaDataAnnotation(&template.ObjectMeta, name, value)
		}
	}
	for i := range template.Spec.Containers {
		container := &template.Spec.Containers[i]
		for _, variable := range m.variables[container.Name] {
			switch at := slices.IndexFunc(container.Env, named(variable.Name)); {
			case at < 0:
				container.Env = append(container.Env, variable)
				added.variables[container.Name] = append(added.variables[container.Name], variable)
			case beginsWith(variable.Name, reloaderVariables):
				container.Env[at] = variable
			}
		}
		keepOrder(container, added.variables[container.Name], live)
	}
	return added
}

// keepOrder moves the marks to where the live container has them, if it has the same other variables. Their order alone must
// restart no pod.
func keepOrder(container *corev1.Container, added []corev1.EnvVar, live corev1.PodTemplateSpec) {
	i := slices.IndexFunc(live.Spec.Containers, func(other corev1.Container) bool { return other.Name == container.Name })
	if i < 0 || len(added) == 0 {
		return
	}
	isMark := func(variable corev1.EnvVar) bool { return slices.ContainsFunc(added, named(variable.Name)) }
	sameName := func(a, b corev1.EnvVar) bool { return a.Name == b.Name }
	running := live.Spec.Containers[i].Env
	own := slices.DeleteFunc(slices.Clone(container.Env), isMark)
	if !slices.EqualFunc(own, slices.DeleteFunc(slices.Clone(running), isMark), sameName) {
		return
	}
	container.Env = nil
	for _, variable := range running {
		if !isMark(variable) {
			variable, own = own[0], own[1:]
		}
		container.Env = append(container.Env, variable)
	}
}

// takeOff removes them by name.
func (m marks) takeOff(template *corev1.PodTemplateSpec) {
	maps.DeleteFunc(template.Annotations, func(name, _ string) bool {
		_, marked := m.annotations[name]
		return marked
	})
	for i := range template.Spec.Containers {
		container := &template.Spec.Containers[i]
		container.Env = slices.DeleteFunc(container.Env, func(variable corev1.EnvVar) bool {
			return slices.ContainsFunc(m.variables[container.Name], named(variable.Name))
		})
	}
}

// Restarting reports whether a template is the stable one as it was before a restart, once a release has succeeded. Its pods serve
// the stable revision until the workload's own controller has replaced them, so they count as that revision's.
func (v *View[P]) Restarting(template corev1.PodTemplateSpec) bool {
	if v.Release.Status.RollingState != v1alpha1.RolloutSucceed || v.Known.Held || v.Known.ChangesPods {
		return false
	}
	unmarked := func(of corev1.PodTemplateSpec) corev1.PodTemplateSpec {
		of = *of.DeepCopy()
		v.marks.takeOff(&of)
		delete(of.Annotations, restartAnnotation)
		return of
	}
	return SameTemplate(unmarked(template), unmarked(v.Template(v.Stable)))
}
