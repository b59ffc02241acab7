{{- if not .Values.token.existingSecret }}
{{- /* The provider's hook holds a copy, so an upgrade must keep it. */}}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "bidgate.name" .)).data | default dict }}
{{- /* A reinstall takes the hook's, since a hook with a wrong token runs no fallback. */}}
{{- $scripts := lookup "v1" "ConfigMap" .Values.provider.namespace (print .Values.provider.service "-script") }}
{{- $inHook := dig "data" "price_script.sh" "" $scripts | regexFind "\ndefault_token='[0-9a-f]{48}'" | regexFind "[0-9a-f]{48}" }}
{{- $new := ternary $inHook "" .Release.IsInstall | default (include "bidgate.random" .) }}
apiVersion: v1
kind: Secret
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
data:
  token: {{ $kept.token | default (b64enc $new) | quote }}
{{- end }}
