{{- $file := fromYaml .Values.configFile }}
{{- if hasKey $file "Error" }}
{{- fail "configFile is not a YAML map. Pass it with --set-file, after `bidgate config check FILE`" }}
{{- end }}
{{- if not $file }}
{{- fail "configFile has no keys, so bidgate would bid at the default prices" }}
{{- end }}
{{- $keys := .Files.Get "keys.yaml" | fromYaml }}
{{- include "bidgate.checkKeys" (dict "given" $file "known" $keys "path" "configFile: ") }}
{{- include "bidgate.checkKeys" (dict "given" .Values.config "known" $keys "path" "config.") }}

{{- /* A file that has always said the default has made no choice, so config.mode may make one. */}}
{{- $fileMode := lower ($file.mode | default "") }}
{{- $valueMode := lower (dig "mode" "" (.Values.config | default dict) | default "") }}
{{- $running := lookup "v1" "ConfigMap" .Release.Namespace (include "bidgate.name" .) }}
{{- $fileModeBefore := dig "metadata" "annotations" "bidgate/file-mode" $fileMode $running }}
{{- $fileChooses := and $fileMode (or (ne $fileMode "enforce") (ne $fileMode $fileModeBefore)) }}
{{- if and $fileChooses $valueMode (ne $fileMode $valueMode) }}
{{- fail (printf "the file says `mode: %s`, but config.mode is %s. Set the mode in one place: take it out of the file, or pass --set config.mode=" $fileMode $valueMode) }}
{{- end }}

{{- /* What the admin leaves out. */}}
{{- $statusUrl := printf "https://%s.%s:8443/status" .Values.provider.service .Values.provider.namespace }}
{{- $config := dict "provider" (dict "status_url" $statusUrl) }}
{{- if .Values.public.ingress.enabled }}
{{- $_ := set $config "public" (dict "trust_forwarded_for" true) }}
{{- end }}
{{- range $layer := list $file .Values.config }}
{{- range $key, $value := deepCopy $layer }}
{{- /* A key with nothing under it must not erase the layer below. */}}
{{- if not (or (kindIs "invalid" $value) (eq (toString $value) "")) }}
{{- $config = mergeOverwrite $config (dict $key $value) }}
{{- end }}
{{- end }}
{{- end }}

{{- /* What has to match the pod. Relative paths name files in the same projected volume. */}}
{{- $_ := set $config "cluster" (omit ($config.cluster | default dict) "kubeconfig" "snapshot") }}
{{- $pod := dict
      "server" (dict "listen" "0.0.0.0:8480" "token_file" "token")
      "provider" (dict "refresh_pod" (printf "%s/%s-0" .Release.Namespace (include "bidgate.name" .)))
      "failover" (dict "lease" (printf "%s/%s" .Release.Namespace (include "bidgate.name" .)))
      "webhook" (dict "listen" "0.0.0.0:8443" "cert_file" "tls.crt" "key_file" "tls.key" "secret_file" "secret")
      "public" (dict "listen" "0.0.0.0:8481")
      "journal" (dict "path" "/var/lib/bidgate/journal.db") }}
{{- $config = mergeOverwrite $config $pod }}
{{- range $section := list "webhook" "public" "journal" }}
{{- if not (get $.Values $section).enabled }}
{{- $_ := unset $config $section }}
{{- end }}
{{- end }}
{{- if not $config.cluster }}
{{- $_ := unset $config "cluster" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
  annotations:
    bidgate/file-mode: {{ quote $fileMode }}
data:
  bidgate.yaml: |
    {{- toYaml $config | nindent 4 }}
