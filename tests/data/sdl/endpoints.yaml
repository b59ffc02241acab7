# Each global `to` is an endpoint, and one with an `ip` is two. The provider counts the distinct
# sequence numbers of a service's leased IPs.
version: "2.0"
endpoints:
  inbound: {kind: ip}
  outbound: {kind: ip}
services:
  cache:   # No endpoint.
    image: cache
    expose:
      - {port: 6379, to: [{service: site}]}
      - {port: 6380, to: [{service: relay, global: false}]}
  dns:     # 2 endpoints, and an IP that it shares with `relay`.
    image: dns
    expose:
      - {port: 53, as: 53, proto: udp, to: [{global: true, ip: outbound}]}
  relay:   # 6 endpoints and 2 IPs.
    image: relay
    expose:
      - {port: 25, as: 25, to: [{global: true, ip: inbound}, {global: true, ip: outbound}]}
      - {port: 587, as: 587, to: [{global: true, ip: inbound}]}
  site:    # 2 endpoints, however many replicas and host names.
    image: site
    expose:
      - port: 3000
        as: 80
        accept: [a.example, b.example]
        to: [{global: true}, {service: relay}]
      - {port: 2222, to: [{global: true}]}
profiles:
  compute:
    cache: &small
      resources:
        cpu: {units: 1}
        memory: {size: 1G}
        storage: {size: 2G}
    dns: *small
    relay: *small
    site: *small
  placement:
    edge:
      pricing:
        cache: &price {denom: uact, amount: 25}
        dns: *price
        relay: *price
        site: *price
deployment:
  cache: {edge: {profile: cache, count: 1}}
  dns: {edge: {profile: dns, count: 1}}
  relay: {edge: {profile: relay, count: 1}}
  site: {edge: {profile: site, count: 4}}
