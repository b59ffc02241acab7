{{/* Fails if the `given` part of a config has a key or a choice that `known`, a part of keys.yaml,
lacks. The daemon would refuse it only later, and go on with the old config. */}}
{{- define "bidgate.checkKeys" -}}
{{- range $key, $value := .given -}}
{{- $path := print $.path $key -}}
{{- if not (hasKey $.known $key) -}}
{{- fail (printf "%s is not a key. Use one of: %s" $path (keys $.known | sortAlpha | join ", ")) -}}
{{- end -}}
{{- $known := get $.known $key -}}
{{- if or (kindIs "invalid" $value) (eq (toString $value) "") -}}
{{- else if and (kindIs "slice" $known) (not (has (lower (toString $value)) $known)) -}}
{{- fail (printf "%s must be one of %s, not %q" $path (join ", " $known) (toString $value)) -}}
{{- else if and (kindIs "map" $known) (kindIs "map" $value) -}}
{{- include "bidgate.checkKeys" (dict "given" $value "known" $known "path" (print $path ".")) -}}
{{- else if kindIs "map" $known -}}
{{- fail (printf "%s must have keys under it, not %q" $path (toString $value)) -}}
{{- end -}}
{{- end -}}
{{- end -}}
