package build_test

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/unstable"
)

func texts(fields []unstable.Field) (all []string) {
	for _, field := range fields {
		all = append(all, fmt.Sprint(field))
	}
	return all
}

func keep(t *testing.T, earlier []json.RawMessage, current build.Result) unstable.Kept {
	t.Helper()
	kept, err := unstable.Keep(earlier, current.Manifests, current.Unstable)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return kept
}

func withPassword() files {
	return files{
		"values.yaml": "{user: ann, image: v1}",
		"templates/secret.yaml": `apiVersion: v1
kind: Secret
metadata: {name: login, labels: {version: {{ .Values.image }} }}
stringData: {user: {{ .Values.user }}, password: {{ .Values.password | default (randAlpha 20) }} }`,
		"templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: store}
spec:
  template:
    metadata:
      annotations: {checksum/secret: {{ include "shop/templates/secret.yaml" . | sha256sum | quote }} }
    spec:
      containers:
      - name: web
        image: {{ .Values.image }}
        args: [serve, --seed={{ randAlpha 20 }}]
        env: [{{ if .Values.debug }}{name: DEBUG, value: all}, {{ end }}{name: BUILT, value: {{ now | date "2006-01-02" | quote }} }]`,
	}
}

func TestMadeUpFieldsAreNamed(t *testing.T) {
	content := withPassword()
	content["templates/more.yaml"] = configMap("keys", "{{ randAlpha 20 }}: a") + "---\n" + configMap("fixed", "a: b")
	NewWithT(t).Expect(texts(rendered(t, content).Unstable)).To(Equal([]string{
		"ConfigMap keys: data",
		"Secret login: stringData.password",
		`Deployment store/web: spec.template.metadata.annotations["checksum/secret"]`,
		"Deployment store/web: spec.template.spec.containers[name=web].args[1]",
		"Deployment store/web: spec.template.spec.containers[name=web].env[name=BUILT].value",
	}))
}

func TestFirstValuesAreKeptWhileTheRestChanges(t *testing.T) {
	g := NewWithT(t)
	first := rendered(t, withPassword()).Manifests
	login := func(manifests []json.RawMessage) files { return decoded[corev1.Secret](t, manifests[0]).StringData }
	pods := func(manifests []json.RawMessage) corev1.PodTemplateSpec {
		return decoded[appsv1.Deployment](t, manifests[1]).Spec.Template
	}
	g.Expect(keep(t, first, rendered(t, withPassword()))).To(Equal(unstable.Kept{Manifests: first}))

	updated := keep(t, first, rendered(t, withPassword(), plain("{image: v2, debug: true}")))
	want := pods(first)
	web := &want.Spec.Containers[0]
	web.Image, web.Env = "v2", []corev1.EnvVar{{Name: "DEBUG", Value: "all"}, web.Env[0]}
	g.Expect(pods(updated.Manifests)).To(Equal(want))
	g.Expect(login(updated.Manifests)).To(Equal(login(first)))

	renamed := keep(t, first, rendered(t, withPassword(), plain("user: bob")))
	g.Expect(login(renamed.Manifests)).To(Equal(files{"user": "bob", "password": login(first)["password"]}))
	g.Expect(pods(renamed.Manifests).Annotations).NotTo(Equal(pods(first).Annotations), "the pods must see the new user")
	g.Expect(texts(renamed.Fresh)).To(ConsistOf(ContainSubstring("checksum/secret")))
	g.Expect(keep(t, renamed.Manifests, rendered(t, withPassword(), plain("user: bob"))).Manifests).To(Equal(renamed.Manifests))

	g.Expect(login(keep(t, first, rendered(t, withPassword(), plain("password: given"))).Manifests)).To(HaveKeyWithValue("password", "given"))
}

func TestOnlyTheMadeUpLinesOfAFileAreKept(t *testing.T) {
	g := NewWithT(t)
	content := files{"values.yaml": "more: ''", "templates/a.yaml": `apiVersion: v1
kind: Secret
metadata: {name: a}
data: {app.ini: {{ printf "%skey = %s\n" .Values.more (randAlpha 20) | b64enc }} }`}
	file := func(manifests []json.RawMessage) string {
		return string(decoded[corev1.Secret](t, manifests[0]).Data["app.ini"])
	}
	first := rendered(t, content).Manifests
	g.Expect(file(keep(t, first, rendered(t, content, plain(`more: "debug = true\n"`))).Manifests)).To(Equal("debug = true\n" + file(first)))

	current := rendered(t, content, plain(`more: "key = other\n"`))
	_, err := unstable.Keep(first, current.Manifests, current.Unstable)
	g.Expect(err).To(beFault(source.BuildFailed, `Secret a: data["app.ini"]: line 2 is made up`))
}

func TestAReferenceFollowsAMadeUpName(t *testing.T) {
	g := NewWithT(t)
	content := files{"templates/a.yaml": `{{ $name := print "z" (randAlpha 20 | lower) }}` +
		configMap("a", "uses: {{ $name }}") + "---\n" + configMap("{{ $name }}")}
	current := rendered(t, content)
	g.Expect(texts(current.Unstable)).To(Equal([]string{"ConfigMap a: data.uses", names(t, current)[1]}))
	g.Expect(keep(t, rendered(t, content).Manifests, current)).To(Equal(unstable.Kept{Manifests: current.Manifests, Fresh: current.Unstable}))
}

func TestACAStaysWithItsCertificates(t *testing.T) {
	g := NewWithT(t)
	// Keys on a curve are made much faster than genCA's own.
	content := files{"values.yaml": "{host: web, secrets: [a]}", "templates/a.yaml": `
{{ $ca := genCAWithKey "ca" 365 (genPrivateKey "ecdsa") }}
{{ range .Values.secrets }}
{{ $key := genPrivateKey "ecdsa" }}{{ $cert := genSignedCertWithKey "web" nil (list $.Values.host) 365 $ca $key }}
---
apiVersion: v1
kind: Secret
metadata: {name: {{ . }} }
data: {ca.crt: {{ b64enc $ca.Cert }}, tls.crt: {{ b64enc $cert.Cert }}, tls.key: {{ b64enc $key }} }
{{ end }}
{{ if .Values.trust }}
---
` + configMap("trust", "ca: {{ quote $ca.Cert }}", "token: {{ randAlpha 20 }}") + "{{ end }}"}
	first := rendered(t, content).Manifests

	trusted := keep(t, first, rendered(t, content, plain("trust: true")))
	g.Expect(trusted.Manifests[1]).To(Equal(first[0]))
	g.Expect(dataOf(t, trusted.Manifests[0])["ca"]).To(BeEquivalentTo(decoded[corev1.Secret](t, first[0]).Data["ca.crt"]))
	g.Expect(texts(trusted.Fresh)).To(Equal([]string{"ConfigMap trust: data.token"}))

	for values, phrase := range map[string]string{
		"secrets: [a, b]": `Secret b: data["tls.crt"] is new, and does not fit`,
		"host: shop":      `Secret a: data["tls.crt"]: the first certificate lacks a name`,
	} {
		current := rendered(t, content, plain(values))
		_, err := unstable.Keep(first, current.Manifests, current.Unstable)
		g.Expect(err).To(beFault(source.BuildFailed, phrase))
	}
}
