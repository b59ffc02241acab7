# Every key of the config, none at its default. It is only ever parsed.
mode: observe
log_level: debug
server: {listen: "[::]:9000", token_file: token}
cluster: {kubeconfig: /etc/kubeconfig, max_staleness: 90s}
provider:
  status_url: https://provider.invalid:8443/status
  ip_operator_url: http://operator.invalid:8080/usage
  poll_interval: 2s
  overcommit_pct: {cpu: 150, memory: 50%, storage: 200}
  refresh_pod: akash-services/bidgate-0
chain: {rpc_url: "tcp://node.invalid:26657/rpc", provider: AKASH1BBB, network: akashnet-2}
holds: {ttl: 1h30m}
webhook: {listen: ":9001", cert_file: tls.crt, key_file: tls.key, secret_file: secret}
public:
  listen: localhost:9002
  rate_limit: {per_second: 2, burst: 3, total_per_second: 4}
  cors_origins: ["https://Console.invalid/"]
  trust_forwarded_for: yes
journal: {path: journal.db, retention: 2w, max_size: 500MB}
failover: {lease: akash-services/bidgate, takeover_after: 1m}
reserve:
  per_idle_gpu:
    cpu: 8
    memory: 32 GiB
    ephemeral_storage: 10Gi
    adaptive: true
    max_stranded_per_gpu: 1.5
    models: {H100: {cpu: 16}, t4: {memory: 0, ephemeral_storage: 0}}
  update_headroom: {cpu: 2, memory: 5%, ephemeral_storage: 1Gi, largest_replica: true}
  per_idle_storage: {per: 2Ti, cpu: 1, memory: 2Gi}
  per_idle_ip: {cpu: 500m, memory: 1Gi}
ratios:
  - {resource: cpu, per: ephemeral_storage, min: 1}
  - {resource: memory, per: cpu, min: 1Gi, max: 16Gi, applies_to: cpu_only}
limits:
  max_leased: {cpu: 90%, pods: 1000, applies_to: cpu_only}
  per_owner: {cpu: 128, gpu: 8}
  per_replica: {min: {cpu: 100m}, max: {memory: 512Gi}}
owners:
  allow: [akash1alice, AKASH1BOB]
  deny: [akash1mallory]
  allow_url: https://lists.invalid/allow?ref=main
  deny_url: https://lists.invalid/deny
  refresh: 1m
  max_age: 2h
  discounts: {akash1alice: 12.5%}
  contracts:
    akash1alice:
      keep_gpus: {H100: 8}
      usd_per_month: {cpu: 1, storage: {beta3: 0.02}, gpu: {h100: 1100}}
pricing:
  usd_per_month:
    cpu: "2.10"
    memory: $0.9
    ephemeral_storage: 1e-06
    storage: {beta3: 0.05, default: 0.02}
    endpoint: 0
    ip: 6
    gpu: {a100: 950, A100.SXM.80GB: 1000, "*": 1200}
  minimum_usd_per_month: 1
  scarcity: {cpu: {95%: 3, 100%: 5, 70%: 1}}
  blocks_per_month: 430000
  akt:
    feeds: [{url: "https://feed.invalid/price?ids=akash-network", pointer: /akash-network/usd}]
    max_age: 4m
