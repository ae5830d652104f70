package chart

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

// schemaURL is Helm's name for a chart's schema, against which a relative $ref is resolved.
const schemaURL = "file:///values.schema.json"

// checkSchemas holds the values to the schemas of a chart and its subcharts. It calls the validator that Helm uses, since Helm's own
// call returns only a text, with the values in it.
func checkSchemas(chart *helmchart.Chart, values common.Values, secret bool) error {
	problems, err := problemsIn(chart, values, nil, secret)
	if err != nil || len(problems) == 0 {
		return err
	}
	slices.Sort(problems)
	return source.Faultf(source.InvalidValues, "the schema of the chart %s refuses these values: %s",
		chart.Name(), strings.Join(slices.Compact(problems), "; "))
}

func problemsIn(chart *helmchart.Chart, values common.Values, at []string, secret bool) (problems []string, err error) {
	if chart.Schema != nil {
		schema, err := compile(chart)
		if err != nil {
			return nil, err
		}
		if refusal, refused := errors.AsType[*jsonschema.ValidationError](schema.Validate(values.AsMap())); refused {
			problems = describe(refusal, at, secret)
		}
	}
	for _, sub := range chart.Dependencies() {
		// Merging has given each subchart a map.
		own, _ := values[sub.Name()].(map[string]any)
		more, err := problemsIn(sub, own, slices.Concat(at, []string{sub.Name()}), secret)
		if err != nil {
			return nil, err
		}
		problems = append(problems, more...)
	}
	return problems, nil
}

func compile(chart *helmchart.Chart) (*jsonschema.Schema, error) {
	file := chart.ChartFullPath() + "/values.schema.json"
	content, err := jsonschema.UnmarshalJSON(bytes.NewReader(chart.Schema))
	if err != nil {
		return nil, source.Faultf(source.BuildFailed, "%s is no JSON: %v", file, err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{"urn": anyValue{}})
	if err := compiler.AddResource(schemaURL, content); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(schemaURL)
	if outside, reaches := errors.AsType[*jsonschema.LoadURLError](err); reaches {
		return nil, source.Faultf(source.ReachesOut, "%s refers to %s, and a build reads nothing outside that file; put the definition in it",
			file, withoutCredentials(outside.URL))
	}
	if err != nil {
		return nil, source.Faultf(source.BuildFailed, "%s is no valid schema: %v", file, err)
	}
	return schema, nil
}

// anyValue stands for a schema that is named by a URN, as in Helm.
type anyValue struct{}

func (anyValue) Load(string) (any, error) { return true, nil }

func withoutCredentials(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "an address"
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}

// describe gives a path and a reason for each innermost cause.
func describe(refusal *jsonschema.ValidationError, at []string, secret bool) (problems []string) {
	for _, cause := range refusal.Causes {
		problems = append(problems, describe(cause, at, secret)...)
	}
	if len(problems) > 0 {
		return problems
	}
	path := cmp.Or(strings.Join(slices.Concat(at, refusal.InstanceLocation), "."), "at the top")
	return []string{path + ": " + reasonFor(refusal.ErrorKind, secret)}
}

func reasonFor(problem jsonschema.ErrorKind, secret bool) string {
	switch problem.(type) {
	case *kind.Type, *kind.Required, *kind.AdditionalProperties:
		// These name only types and keys.
	default:
		if secret {
			return "breaks the rule " + cmp.Or(strings.Join(problem.KeywordPath(), "/"), "for it")
		}
	}
	return problem.LocalizedString(message.NewPrinter(language.English))
}
