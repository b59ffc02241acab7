# shellcheck shell=bash
# The demonstration that scripts/run gives.

hook=$(dirname "${BASH_SOURCE[0]}")/../price_script.sh

# show_order URL FILE DESCRIPTION
show_order() {
  local answer
  printf '\n%s\n  $ AKASH_OWNER=akash1sample scripts/price_script.sh < config/sample/%s\n' \
    "$3" "${2##*/}"
  if answer=$(BIDGATE_URL=$1 BIDGATE_TOKEN='' AKASH_OWNER=akash1sample "$hook" < "$2" 2>&1); then
    echo "  bid: $answer uact a block"
  else
    echo "  decline: $answer"
  fi
}

# Passes the daemon's log on, and sends the orders once the log says where the daemon listens.
# Asking the port instead could reach another daemon, which would hold room for them.
show_orders_when_ready() {
  local line url
  while IFS= read -r line; do
    echo "$line" >&2
    [[ $line == *'listening on http://'* ]] || continue
    url=${line##* }
    show_order "$url" "$1/miner-order.json" "A miner asks for 48 CPU, which the idle GPUs need:"
    show_order "$url" "$1/gpu-order.json" "A tenant asks for one a100, with 8 CPU and 32Gi:"
    printf '\nThe sample cluster is served at %s until you press Ctrl-C.\n\n' "$url"
    cat >&2
  done
}

# serve_sample BINARY FOLDER
serve_sample() {
  exec "$1" serve --config "$2/bidgate.yaml" 2> >(show_orders_when_ready "$2")
}
