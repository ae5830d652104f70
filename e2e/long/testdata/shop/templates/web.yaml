{{- if .Values.refuse }}
{{- fail (printf "the token %s, or %s, will not do" .Values.token (b64enc .Values.token)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {example.com/label: {{ quote .Values.label }}}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, example.com/label: {{ quote .Values.podLabel }}}
    spec:
      containers:
      - name: main
        image: {{ .Chart.AppVersion }}
        env: [{name: TOKEN, value: {{ quote .Values.token }}}]
