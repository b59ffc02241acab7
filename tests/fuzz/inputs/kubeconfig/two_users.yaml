apiVersion: v1
kind: Config
current-context: default
contexts:
- {name: default, context: {cluster: c, user: u}}
clusters:
- name: c
  cluster: {server: "https://[::1]:6443/base", certificate-authority-data: Y2E=, tls-server-name: api, insecure-skip-tls-verify: false}
users:
- {name: u, user: {client-certificate-data: Y2VydA==, client-key: token, tokenFile: token, token: word}}
- {name: v, user: {exec: {command: login}}}
