package render

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// newestSecret returns a Secret that is not versioned as the newest revision has it, so that going back revives no credential. A source's
// certificate is the exception where the caBundles go back, since a webhook would otherwise serve one that nothing trusts.
func (in Input) newestSecret(o object, source *Content) object {
	newest := cmp.Or(in.Secrets, in.Revision)
	if o.origin.field == sourcePath && newest != source && o.holdsCertificate() && source.trustsOtherwise(newest) {
		return o
	}
	return first(o, in.Secrets, in.Revision)
}

func (o object) holdsCertificate() bool {
	texts, _, _ := unstructured.NestedStringMap(o.content.Object, "stringData")
	encoded, _, _ := unstructured.NestedStringMap(o.content.Object, "data")
	isCertificate := func(text []byte) bool {
		block, _ := pem.Decode(text)
		return block != nil && block.Type == "CERTIFICATE"
	}
	for _, text := range texts {
		if isCertificate([]byte(text)) {
			return true
		}
	}
	for _, value := range encoded {
		if text, err := base64.StdEncoding.DecodeString(value); err == nil && isCertificate(text) {
			return true
		}
	}
	return false
}

// trustsOtherwise reports whether the content has a caBundle that another lacks.
func (c *Content) trustsOtherwise(other *Content) bool {
	theirs := other.caBundles()
	return slices.ContainsFunc(c.caBundles(), func(bundle string) bool { return !slices.Contains(theirs, bundle) })
}

func (c *Content) caBundles() (bundles []string) {
	for _, o := range c.objects {
		for _, holder := range bundleHolders(o.content) {
			if bundle, isText := holder[caBundleField].(string); isText && !lacksBundle(holder) {
				bundles = append(bundles, bundle)
			}
		}
	}
	return bundles
}
