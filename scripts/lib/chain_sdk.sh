# shellcheck shell=bash
# Akash's own JavaScript library, which writes and reads the mock chain's messages.

install_chain_sdk() (
  local pinned=tests/e2e/support/chain_sdk cache=${XDG_CACHE_HOME:-$HOME/.cache}/bidgate/chain-sdk
  mkdir -p "$cache"
  exec 9> "$cache.lock"
  flock 9
  if cmp -s "$pinned/package-lock.json" "$cache/installed.json"; then return; fi
  # A Node.js from elsewhere has an npm of its own, and conflicts with Debian's.
  command -v npm > /dev/null || install_packages npm
  rm -f "$cache/installed.json"
  cp "$pinned"/package{,-lock}.json "$cache" &&
    (cd "$cache" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2) &&
    cp "$pinned/package-lock.json" "$cache/installed.json"
)
