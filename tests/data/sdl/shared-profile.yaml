# From version 2.1, the services of one profile and placement are one entry, in the place of the
# first by name. Their counts and endpoints add up, and an IP that both use counts once.
version: "2.1"
endpoints:
  door: {kind: ip}
services:
  wiki:
    image: wiki
    expose:
      - {port: 80, as: 80, to: [{global: true, ip: door}]}
  forum: {image: forum, expose: [{port: 80, to: [{global: true}]}]}
  chat:
    image: chat
    expose:
      - {port: 5222, as: 5222, to: [{global: true, ip: door}]}
  mirror: {image: mirror, expose: [{port: 873, to: [{global: true}]}]}
profiles:
  compute:
    standard:
      resources:
        cpu: {units: 2}
        memory: {size: 4G}
        storage: {size: 9G}
    alike:   # Equal amounts do not make it the same profile.
      resources:
        cpu: {units: 2}
        memory: {size: 4G}
        storage: {size: 9G}
  placement:
    home:
      pricing:
        standard: {denom: uact, amount: 40}
        alike: {denom: uact, amount: 7}
    away:
      pricing:
        standard: {denom: uact, amount: 55}
deployment:
  wiki: {home: {profile: standard, count: 2}}
  forum: {home: {profile: alike, count: 1}}
  chat: {home: {profile: standard, count: 3}}
  mirror: {away: {profile: standard, count: 1}}
