{{- $monitoring := .Values.monitoring }}
{{- if and $monitoring.prometheus (ne .Values.mode "addon") }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: fleetwave, namespace: {{ quote .Release.Namespace }}, labels: {{ toJson $monitoring.labels }}}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: fleetwave-{{ .Values.mode }}}
  podMetricsEndpoints:
  - port: metrics
{{- end }}
{{- if and $monitoring.prometheus (eq .Values.mode "hub") }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: fleetwave, namespace: {{ quote .Release.Namespace }}, labels: {{ toJson $monitoring.labels }}}
spec:
  {{- .Files.Get "files/monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if and $monitoring.grafana (eq .Values.mode "hub") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: fleetwave-grafana
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (dict) $monitoring.labels (dict "grafana_dashboard" "1") | toJson }}
data:
  fleetwave.json: {{ .Files.Get "files/monitoring/grafana.json" | quote }}
{{- end }}
