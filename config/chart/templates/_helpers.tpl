{{/* The name of every object. A StatefulSet's may have 52 characters. */}}
{{- define "bidgate.name" -}}
{{- $name := ternary .Release.Name (printf "%s-bidgate" .Release.Name) (contains "bidgate" .Release.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "bidgate.selector" -}}
app.kubernetes.io/name: bidgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "bidgate.standbySelector" -}}
app.kubernetes.io/name: bidgate-standby
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* A label selector for both copies. */}}
{{- define "bidgate.bothCopies" -}}
matchLabels:
  app.kubernetes.io/instance: {{ .Release.Name | quote }}
matchExpressions:
  - {key: app.kubernetes.io/name, operator: In, values: [bidgate, bidgate-standby]}
{{- end -}}

{{/* Not empty if there is a standby. Older clusters cannot confine its rights to its own pod. */}}
{{- define "bidgate.hasStandby" -}}
{{- if and (dig "standby" "enabled" true .Values.AsMap) (semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version) -}}
true
{{- end -}}
{{- end -}}

{{- define "bidgate.labels" -}}
{{ include "bidgate.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The metadata of a namespaced object. */}}
{{- define "bidgate.metadata" -}}
name: {{ include "bidgate.name" . }}
namespace: {{ .Release.Namespace }}
labels: {{- include "bidgate.labels" . | nindent 2 }}
{{- end -}}

{{- define "bidgate.tokenSecret" -}}
{{- .Values.token.existingSecret | default (include "bidgate.name" .) -}}
{{- end -}}

{{/* Lower-case hex, since a webhook's path must be made of DNS labels. */}}
{{- define "bidgate.random" -}}
{{- randAlphaNum 64 | sha256sum | trunc 48 -}}
{{- end -}}

{{/* The name of the cluster's default storage class, if it has one. */}}
{{- define "bidgate.defaultStorageClass" -}}
{{- range (lookup "storage.k8s.io/v1" "StorageClass" "" "").items -}}
{{- if eq (dig "metadata" "annotations" "storageclass.kubernetes.io/is-default-class" "" .) "true" -}}
{{- .metadata.name -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* The class to name in the journal's claim. A claim cannot change its class, so an existing one
keeps it. Many providers have no default class, but the class of their own pod's volume works. */}}
{{- define "bidgate.storageClass" -}}
{{- $claim := lookup "v1" "PersistentVolumeClaim" .Release.Namespace (include "bidgate.name" .) -}}
{{- if .Values.journal.storageClass -}}
{{- .Values.journal.storageClass -}}
{{- else if $claim -}}
{{- $claim.spec.storageClassName | default "" -}}
{{- else if not (include "bidgate.defaultStorageClass" .) -}}
{{- $home := printf "home-%s-0" .Values.provider.service -}}
{{- lookup "v1" "PersistentVolumeClaim" .Values.provider.namespace $home | dig "spec" "storageClassName" "" -}}
{{- end -}}
{{- end -}}
