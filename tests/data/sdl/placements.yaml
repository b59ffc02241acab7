# A group for each placement that is deployed to, in the order of their names. Each has its own
# prices, and a service may have another profile and count in each.
version: "2.0"
services:
  game: {image: game, expose: [{port: 7777, proto: udp, to: [{global: true}]}]}
  scores: {image: scores}
profiles:
  compute:
    busy:
      resources:
        cpu: {units: 6}
        memory: {size: 12G}
        storage: {size: 30G}
    quiet:
      resources:
        cpu: {units: 500m}
        memory: {size: 2G}
        storage: {size: 5G}
  placement:
    tokyo:
      attributes: {region: ap-northeast}
      pricing:
        busy: {denom: uact, amount: 310.125}
        quiet: {denom: uact, amount: "0.000001"}
    unused:
      pricing:
        busy: {denom: uact, amount: 1}
    lagos:
      pricing:
        busy: {denom: uakt, amount: 99999}
        quiet: {denom: uakt, amount: 17.1}
deployment:
  scores:
    tokyo: {profile: quiet, count: 2}
  game:
    tokyo: {profile: busy, count: 7}
    lagos: {profile: quiet, count: 3}
