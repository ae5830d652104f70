package document

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// remote matches what Kustomize would download, or run git for. It has no option to turn that off.
var remote = regexp.MustCompile(`(?i)^(git::)?(https?:|(ssh|file)://|github\.com[/:]|[a-z][-a-z0-9]*@[^/:]*[/:].)`)

// RemoteError is an address that a kustomization names.
type RemoteError string

func (e RemoteError) Error() string { return string(e) + " is remote, and fleetwave downloads nothing" }

// ErrHelmCharts is a kustomization that asks for Helm.
var ErrHelmCharts = errors.New("helmCharts: fleetwave runs no other program")

// source is something that a kustomization brings in.
type source struct {
	field, value string
	form         form
}

type form int

const (
	// manifestFile is the path of YAML, or of another kustomization's folder.
	manifestFile form = iota
	dataFile
	inline
)

func (s source) checkLocal() error {
	if !remote.MatchString(s.value) {
		return nil
	}
	return RemoteError(s.value)
}

type sourceList []source

func (l *sourceList) add(field string, form form, values ...string) {
	for _, value := range values {
		if value != "" {
			*l = append(*l, source{field: field, value: value, form: form})
		}
	}
}

// addEither is for a field that takes a path, or the YAML itself.
func (l *sourceList) addEither(field string, values ...string) {
	for _, value := range values {
		if strings.ContainsAny(value, "\n{") && !remote.MatchString(value) {
			l.add(field, inline, value)
		} else {
			l.add(field, manifestFile, value)
		}
	}
}

func (l *sourceList) addData(field string, data types.KvPairSources) {
	l.add(field, dataFile, data.EnvSource)
	l.add(field, dataFile, data.EnvSources...)
	for _, file := range data.FileSources {
		// It is PATH, or KEY=PATH.
		l.add(field, dataFile, strings.SplitN(file, "=", 2)...)
	}
}

func sourcesOf(k types.Kustomization) (sourceList, error) {
	var l sourceList
	l.add("resources", manifestFile, k.Resources...)
	k.Resources = nil
	// This moves the deprecated fields to those that replace them.
	k.FixKustomization()
	if len(k.HelmCharts) > 0 {
		return nil, ErrHelmCharts
	}
	l.add("bases", manifestFile, k.Resources...)
	l.add("components", manifestFile, k.Components...)
	l.add("crds", manifestFile, k.Crds...)
	l.add("configurations", manifestFile, k.Configurations...)
	l.add("openapi", dataFile, k.OpenAPI["path"])
	l.addEither("generators", k.Generators...)
	l.addEither("transformers", k.Transformers...)
	l.addEither("validators", k.Validators...)
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // Kustomize still builds it.
		l.addEither("patchesStrategicMerge", string(patch))
	}
	for _, patch := range append(k.Patches, k.PatchesJson6902...) { //nolint:staticcheck // Kustomize still builds it.
		l.add("patches", manifestFile, patch.Path)
		l.add("patches", inline, patch.Patch)
	}
	for _, replacement := range k.Replacements {
		l.add("replacements", manifestFile, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		l.addData("configMapGenerator", generator.KvPairSources)
	}
	for _, generator := range k.SecretGenerator {
		l.addData("secretGenerator", generator.KvPairSources)
	}
	return l, nil
}

// checkBuiltins looks at the objects that configure Kustomize's own generators and transformers, which name files too.
func checkBuiltins(text []byte) error {
	if !bytes.Contains(text, []byte(konfig.BuiltinPluginApiVersion)) {
		return nil
	}
	// What is no list of objects, such as a JSON patch, configures nothing.
	objects, _ := provider.NewDepProvider().GetResourceFactory().SliceFromBytes(text)
	for _, object := range objects {
		if object.GetApiVersion() != konfig.BuiltinPluginApiVersion {
			continue
		}
		raw, err := object.AsYAML()
		if err == nil {
			err = checkBuiltin(raw)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

func checkBuiltin(raw []byte) error {
	var config struct {
		types.KvPairSources
		Path, TargetFilePath string
		Paths                []string
		Replacements         []types.ReplacementField
	}
	if err := yaml.Unmarshal(raw, &config); err != nil {
		return err
	}
	var l sourceList
	l.addData("", config.KvPairSources)
	l.add("", dataFile, append(config.Paths, config.Path, config.TargetFilePath)...)
	for _, replacement := range config.Replacements {
		l.add("", dataFile, replacement.Path)
	}
	for _, s := range l {
		if err := s.checkLocal(); err != nil {
			return err
		}
	}
	return nil
}
