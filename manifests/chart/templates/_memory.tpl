{{/* A quantity, as whole mebibytes. With none it is 0. */}}
{{- define "fleetwave.mebibytes" -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 0x400 "Mi" 0x100000 "Gi" 0x40000000 "Ti" 0x10000000000 }}
{{- $text := toString (default 0 .) }}
{{- $unit := regexFind "(k|[KMGT]i|[MGT])$" $text }}
{{- divf (mulf (trimSuffix $unit $text) (get $units $unit)) 0x100000 | int }}
{{- end }}

{{/*
Shares the hub's memory limit between one build, which is a process in the same container, and the hub's own heap. An eighth is left for
the programs' code, and for what a build takes before it is stopped. In a very small container a limit on the heap would only cost CPU.
*/}}
{{- define "fleetwave.memory" -}}
{{- $limit := include "fleetwave.mebibytes" ((.resources).limits).memory | int }}
{{- $build := include "fleetwave.mebibytes" .buildMemory | int }}
{{- if not .buildMemory }}
{{- $build = ternary (div $limit 4 | min 512 | max 64) 512 (gt $limit 0) }}
{{- else if lt $build 64 }}
{{- fail "hub.buildMemory must be at least 64Mi" }}
{{- else if and $limit (gt (mul $build 2) $limit) }}
{{- fail (printf "hub.buildMemory may be at most half of hub.resources.limits.memory; raise that to %dMi" (mul $build 2)) }}
{{- end }}
build: {{ $build }}Mi
{{- if ge $limit 256 }}
heap: {{ sub $limit (add $build (div $limit 8)) }}MiB
{{- end }}
{{- end }}
