# The keys of bidgate's config, so that Helm can refuse a mistyped one. A list gives the choices.
mode: [enforce, observe, paused]
log_level: [debug, info, warn, error]
server: {listen, token_file}
cluster: {kubeconfig, snapshot, max_staleness}
provider:
  {status_url, ip_operator_url, poll_interval, refresh_pod, overcommit_pct: {cpu, memory, storage}}
chain: {rpc_url, provider, network}
holds: {ttl}
webhook: {listen, cert_file, key_file, secret_file}
public:
  {listen, cors_origins, trust_forwarded_for, rate_limit: {per_second, burst, total_per_second}}
journal: {path, retention, max_size}
failover: {lease, takeover_after}
reserve:
  per_idle_gpu: {adaptive, cpu, memory, ephemeral_storage, models, max_stranded_per_gpu}
  update_headroom: {cpu, memory, ephemeral_storage, largest_replica}
  per_idle_storage: {per, cpu, memory}
  per_idle_ip: {cpu, memory}
ratios:
limits:
  max_leased: {cpu, memory, ephemeral_storage, gpu, pods, applies_to: [all, cpu_only, gpu]}
  per_owner: {cpu, memory, ephemeral_storage, gpu, pods}
  per_replica:
    min: {cpu, memory, ephemeral_storage, gpu}
    max: {cpu, memory, ephemeral_storage, gpu}
owners: {allow, deny, allow_url, deny_url, refresh, max_age, discounts, contracts}
pricing:
  usd_per_month: {cpu, memory, ephemeral_storage, storage, endpoint, ip, gpu}
  minimum_usd_per_month:
  scarcity: {cpu, memory, ephemeral_storage, gpu}
  blocks_per_month:
  akt: {usd, feeds, refresh, max_age}
