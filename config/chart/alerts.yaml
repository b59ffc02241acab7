# Prometheus alert rules for bidgate. docs/monitoring.md says what to do about each.
groups:
  - name: bidgate
    rules:
      - alert: BidgateDown
        expr: absent(bidgate_mode)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: bidgate does not answer, so the hook declines every order or runs its fallback.

      - alert: BidgateCannotBid
        expr: bidgate_health_level{check!="mode"} == 2
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "bidgate declines every order: its {{ $labels.check }} check fails. See /health."

      - alert: BidgateHookLost
        expr: bidgate_health_level{check=~"unmatched_leases|bids_asked"} > 0
        labels: {severity: critical}
        annotations:
          summary: The provider bid or leased without asking bidgate. It may have lost the hook.

      - alert: BidgateProviderNotBidding
        expr: bidgate_health_level{check=~"bids_on_chain|orders_reach_hook"} > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The chain shows orders that the provider drops. See {{ $labels.check }} in /health."

      - alert: BidgateLeaseWithoutNode
        expr: bidgate_health_level{check="leases"} > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A tenant pays for a lease that has no node. `bidgate leases` says which, and why.

      - alert: BidgateGpuWithoutPrice
        expr: bidgate_health_level{check="gpu_prices"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An installed GPU model has no price. /health names it.

      - alert: BidgateDegraded
        expr: >-
          bidgate_health_level{check!~"mode|leases|unmatched_leases|gpu_prices",
          check!~"bids_asked|bids_on_chain|orders_reach_hook"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "bidgate still bids, but its {{ $labels.check }} check warns. See /health."

      - alert: BidgatePaused
        expr: bidgate_mode{mode="paused"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: bidgate has been paused for an hour, and declines every order.

      - alert: BidgateNoOrders
        expr: bidgate_last_order_age_seconds > 6 * 3600
        labels: {severity: warning}
        annotations:
          summary: The hook has not asked for six hours. It is lost, or the provider is full or stuck.

      - alert: BidgateGpusStranded
        expr: bidgate_stranded_gpus >= 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | printf "%.1f" }} idle {{ $labels.model }} GPUs lack the CPU or memory to be leased.'

      - alert: BidgateGpusUnhealthy
        expr: bidgate_unhealthy_gpus > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.model }} GPUs are installed but not allocatable."

      # An order may wait one second for the provider's status, and the provider allows ten.
      - alert: BidgateSlowDecisions
        expr: histogram_quantile(0.99, rate(bidgate_decision_duration_seconds_bucket[10m])) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1 in 100 of bidgate's decisions take over two seconds.
