# The text of bidgate's config file: --set-file configFile=bidgate.yaml
# The chart fills in listeners, file paths and the provider's addresses.
configFile: |
  reserve:
    per_idle_gpu: {adaptive: true}

# Keys laid over that file: --set config.mode=observe
# Set the mode here or in the file. The chart refuses to choose between two.
config: {}

# No image is published. docs/switching.md shows how to build one and load it on the nodes.
image:
  repository: bidgate
  tag: ""  # The chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Where the akash-provider chart is installed.
provider:
  namespace: akash-services
  service: akash-provider
  podLabels:
    app.kubernetes.io/name: provider

token:
  # A Secret of your own with the key `token`. Set this if the chart is rendered away from the
  # cluster (Argo CD, `helm template`), which would otherwise make a new token each time.
  existingSecret: ""

# Steers new lease pods to the nodes that were planned for them.
webhook:
  enabled: true
  timeoutSeconds: 2

# A second copy, which bids while bidgate-0 cannot. It needs Kubernetes 1.30 or later.
standby:
  enabled: true

journal:
  enabled: true
  persistent: true  # If false, a new pod has no history.
  size: 2Gi  # Twice journal.max_size in the config.
  storageClass: ""  # The cluster's default, or else the class of the provider's own volume.

# Lets tenants ask what would get a bid. It serves /v1/check and /v1/capacity only.
public:
  enabled: false
  ingress:
    enabled: false
    host: ""
    className: akash-ingress-class
    tlsSecret: ""
    annotations: {}

networkPolicy:
  enabled: true
  # Besides the provider, these may reach the API port, which also serves /metrics.
  apiNamespaces: [monitoring]
  # The API servers' addresses. If empty, the webhook's port is open and its secret path guards it.
  webhookCIDRs: []

# A ServiceMonitor, and a PrometheusRule with alerts.yaml, for the Prometheus operator.
prometheusOperator:
  enabled: false
  labels: {}

# If empty, the chart makes a class that outranks every lease but evicts none.
priorityClassName: ""

# With no requests, a pod fits on a full node. There is no CPU limit, since throttling would delay
# bids. docs/install.md says when to request more.
resources:
  requests: {cpu: "0", memory: "0"}
  limits: {memory: 1Gi}

# Added to akash.network=true.
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}
