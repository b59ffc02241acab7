# bidgate's config. docs/config.md describes every key, and `bidgate config check FILE` validates it.
#
# A rule that is left out is off, and no URL is called unless it is written here. Relative paths
# start at this file's folder. The daemon picks up changes as soon as the file is saved.

# enforce: apply every rule. observe: bid on price and owner rules alone, and record what the rest
# would have declined. paused: decline everything. With the chart, set it here or as config.mode.
# mode: enforce
log_level: info

server:
  listen: 127.0.0.1:8480
  # Required on any other address. Make one with `openssl rand -hex 32 > token`.
  # token_file: token

cluster:
  # By default: the pod's service account, then $KUBECONFIG, then ~/.kube/config.
  # kubeconfig: kubeconfig
  # Instead of a live cluster: the output of `kubectl get nodes,namespaces,pods -A -o json`.
  # snapshot: cluster.json
  # Orders are declined while the view of the cluster is older than this.
  max_staleness: 60s

provider:
  # Tells which bids were lost, so that their room is free again at once.
  # status_url: https://akash-provider.akash-services:8443/status
  # ip_operator_url: http://operator-ip.akash-services:8080/usage
  # The same numbers as overcommit_pct_* in the provider's Helm values.
  overcommit_pct: {cpu: 0, memory: 0, storage: 0}
  # bidgate's own pod. Touching it makes the provider recount its room after a decline.
  # refresh_pod: akash-services/bidgate-0

# Follows the chain, to learn what became of every order and what the market pays. It only reads.
# These are `node` and `from` in the provider's Helm values.
# chain: {rpc_url: "http://akash-node-1:26657", provider: akash1fxa9example}

# A bid holds its room until its pods arrive, it is lost, or this much time has passed.
holds:
  ttl: 10m

# Steers new lease pods to the nodes that their bid planned.
# webhook: {listen: "0.0.0.0:8443", cert_file: tls.crt, key_file: tls.key, secret_file: secret}

# Lets anyone ask what would get a bid. It names no node or tenant, and holds nothing.
# public: {listen: "0.0.0.0:8481"}

# Records every order, for `bidgate demand` and `bidgate replay`. It also keeps holds, and what the
# GPU reserve has learnt, over a restart.
# journal: {path: journal.db, retention: 90d, max_size: 1Gi}

reserve:
  # Each idle GPU keeps CPU, memory and disk on its own node. The amounts follow your paid leases,
  # and fade while no GPU is leased. `bidgate status` shows them.
  per_idle_gpu:
    adaptive: true
    # Amounts written here are a floor that never fades.
    # cpu: 8
    # memory: 32Gi
    # models: {h100: {cpu: 16, memory: 128Gi}}
  # Left free on every node. Only leases made by a provider before 0.6.7 need it for updates.
  # update_headroom: {cpu: 2, memory: 5%}
  # per_idle_storage: {per: 1Ti, cpu: 1, memory: 2Gi}
  # per_idle_ip: {cpu: 500m, memory: 1Gi}

# The shapes of order to decline. The unit of `per` is 1 CPU, 1 GPU or 1 GiB.
# ratios:
#   - {resource: memory, per: cpu, min: 1Gi, applies_to: cpu_only}

# limits:
#   max_leased: {cpu: 90%, applies_to: cpu_only}
#   per_owner: {cpu: 128, gpu: 8}
#   per_replica: {min: {cpu: 100m}, max: {memory: 512Gi}}

# owners:
#   deny: [akash1fxa9example]
#   allow_url: https://example.com/tenants.txt
#   discounts: {akash1fhe3example: 10%}
#   contracts:
#     akash1x7q2example: {keep_gpus: {h100: 8}, usd_per_month: {gpu: {h100: 1100}}}

pricing:
  # For 1 CPU, 1 GiB, 1 endpoint, 1 IP or 1 GPU. These are the stock price script's defaults.
  usd_per_month:
    cpu: 1.60
    memory: 0.80
    ephemeral_storage: 0.02
    storage: {beta1: 0.01, beta2: 0.03, beta3: 0.04}
    endpoint: 0.05
    ip: 5
    # List every model that you have. One that is not listed sells for the highest price here, and
    # with none here, for only 100.
    # gpu: {a100: 950, a100.80Gi: 1000, h100: 1350}
  # minimum_usd_per_month: 1
  # Multiplies a resource's price as more of it is leased, linearly between the points.
  # scarcity: {cpu: {70%: 1, 95%: 3}}
  # Only orders in uakt need the price of AKT, and without one they are declined.
  # akt: {usd: 1.25}
