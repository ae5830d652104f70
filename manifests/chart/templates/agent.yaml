{{- if ne .Values.mode "hub" }}
{{ include "fleetwave.agent" . }}
{{- end }}
