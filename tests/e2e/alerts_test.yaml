# For `promtool test rules`. Each case states every alert that fires, through the ALERTS series.
rule_files: [../../config/chart/alerts.yaml]
tests:
  - name: a healthy daemon, with a brief warning and a brief failure
    interval: 1m
    input_series:
      - {series: 'bidgate_mode{mode="enforce"}', values: 1+0x90}
      - {series: 'bidgate_mode{mode="paused"}', values: 0+0x90}
      - {series: 'bidgate_health_level{check="inventory"}', values: 0+0x88 2 2}
      - {series: 'bidgate_health_level{check="journal"}', values: 0+0x82 1+0x7}
      - {series: 'bidgate_health_level{check="unmatched_leases"}', values: 0+0x90}
      - {series: 'bidgate_health_level{check="gpu_prices"}', values: 0+0x90}
      - {series: 'bidgate_stranded_gpus{model="a100"}', values: 0.9+0x90}
      - {series: 'bidgate_unhealthy_gpus{model="a100"}', values: 0+0x80 8+0x9}
      - {series: bidgate_last_order_age_seconds, values: 0+60x90}
      - {series: 'bidgate_decision_duration_seconds_bucket{le="1"}', values: 0+50x90}
      - {series: 'bidgate_decision_duration_seconds_bucket{le="2"}', values: 0+100x90}
      - {series: 'bidgate_decision_duration_seconds_bucket{le="5"}', values: 0+100x90}
      - {series: 'bidgate_decision_duration_seconds_bucket{le="+Inf"}', values: 0+100x90}
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 90m}

  - name: a scrape that fails
    interval: 1m
    input_series:
      - {series: 'bidgate_mode{mode="enforce"}', values: 1 stale}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: [{labels: '{alertname="BidgateDown"}', value: 1}]

  - name: a pause is no outage
    interval: 1m
    input_series:
      - {series: 'bidgate_mode{mode="paused"}', values: 1+0x61}
      - {series: 'bidgate_health_level{check="mode"}', values: 2+0x61}
    promql_expr_test:
      - {expr: *firing, eval_time: 59m}
      - expr: *firing
        eval_time: 61m
        exp_samples: [{labels: '{alertname="BidgatePaused"}', value: 1}]

  - name: each fault raises one alert
    interval: 1m
    input_series:
      - {series: 'bidgate_mode{mode="enforce"}', values: 1+0x61}
      - {series: 'bidgate_health_level{check="inventory"}', values: 2+0x61}
      - {series: 'bidgate_health_level{check="config"}', values: 1+0x61}
      - {series: 'bidgate_health_level{check="unmatched_leases"}', values: 1+0x61}
      - {series: 'bidgate_health_level{check="gpu_prices"}', values: 1+0x61}
      - {series: 'bidgate_health_level{check="leases"}', values: 1+0x61}
      - {series: 'bidgate_stranded_gpus{model="a100"}', values: 2.54+0x61}
      - {series: 'bidgate_unhealthy_gpus{model="a100"}', values: 1+0x61}
      - {series: bidgate_last_order_age_seconds, values: 20000+60x61}
      - {series: 'bidgate_decision_duration_seconds_bucket{le="2"}', values: 0+90x61}
      - {series: 'bidgate_decision_duration_seconds_bucket{le="5"}', values: 0+100x61}
      - {series: 'bidgate_decision_duration_seconds_bucket{le="+Inf"}', values: 0+100x61}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: [{labels: '{alertname="BidgateHookLost"}', value: 1}]
      - expr: *firing
        eval_time: 61m
        exp_samples:
          - {labels: '{alertname="BidgateCannotBid"}', value: 1}
          - {labels: '{alertname="BidgateDegraded"}', value: 1}
          - {labels: '{alertname="BidgateGpuWithoutPrice"}', value: 1}
          - {labels: '{alertname="BidgateGpusStranded"}', value: 1}
          - {labels: '{alertname="BidgateGpusUnhealthy"}', value: 1}
          - {labels: '{alertname="BidgateHookLost"}', value: 1}
          - {labels: '{alertname="BidgateLeaseWithoutNode"}', value: 1}
          - {labels: '{alertname="BidgateNoOrders"}', value: 1}
          - {labels: '{alertname="BidgateSlowDecisions"}', value: 1}
    alert_rule_test:
      - alertname: BidgateGpusStranded
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, model: a100}
            exp_annotations: {summary: 2.5 idle a100 GPUs lack the CPU or memory to be leased.}

  - name: each fault that only the chain shows raises one alert
    interval: 1m
    input_series:
      - {series: 'bidgate_mode{mode="enforce"}', values: 1+0x11}
      - {series: 'bidgate_health_level{check="chain"}', values: 1+0x11}
      - {series: 'bidgate_health_level{check="bids_asked"}', values: 1+0x11}
      - {series: 'bidgate_health_level{check="bids_on_chain"}', values: 1+0x11}
      - {series: 'bidgate_health_level{check="orders_reach_hook"}', values: 1+0x11}
    promql_expr_test:
      - expr: &by_check 'count by (alertname, check) (ALERTS{alertstate="firing"})'
        eval_time: 4m
        exp_samples: [{labels: '{alertname="BidgateHookLost", check="bids_asked"}', value: 1}]
      - expr: *by_check
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="BidgateDegraded", check="chain"}', value: 1}
          - {labels: '{alertname="BidgateHookLost", check="bids_asked"}', value: 1}
          - {labels: '{alertname="BidgateProviderNotBidding", check="bids_on_chain"}', value: 1}
          - {labels: '{alertname="BidgateProviderNotBidding", check="orders_reach_hook"}', value: 1}
