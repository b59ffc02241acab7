#!/usr/bin/env bash
# What `run` does inside each bare root. The source is in /shared/source.
set -Eeuo pipefail
trap 'echo "failed at line $LINENO" >&2; cat /tmp/log >&2' ERR
daemon=""
trap '[[ -z $daemon ]] || kill "$daemon"' EXIT
export DEBIAN_FRONTEND=noninteractive

# The root shares this machine's network, so the system picks the port.
use_any_port() {
  sed -i 's/listen: 127.0.0.1:8480/listen: 127.0.0.1:0/' "$1"
}

# start AWAITED_TEXT COMMAND...
start() {
  : > /tmp/log
  "${@:2}" > /tmp/log 2>&1 &
  daemon=$!
  until grep -q "$1" /tmp/log; do
    kill -0 "$daemon"
    sleep 0.5
  done
  url=$(grep -o -m 1 'http://127.0.0.1:[0-9]*' /tmp/log)
}

stop() {
  kill "$daemon"
  wait "$daemon"
  daemon=""
}

# answers HOOK SAMPLE_FOLDER: the miner is declined, and the GPU order gets a price.
answers() {
  local answer
  answer=$(AKASH_OWNER=akash1test bash "$1" < "$2/miner-order.json" 2>&1) || true
  echo "miner: $answer"
  [[ $answer == *gpu_reserve* ]]
  answer=$(AKASH_OWNER=akash1test bash "$1" < "$2/gpu-order.json")
  echo "GPU order: $answer"
  [[ $answer =~ ^[0-9]+\.[0-9]+$ ]]
}

# serves_the_sample PREFIX
serves_the_sample() {
  cp -r "$1/share/bidgate/sample" /tmp/sample
  use_any_port /tmp/sample/bidgate.yaml
  start 'listening on' "$1/bin/bidgate" serve --config /tmp/sample/bidgate.yaml
  BIDGATE_URL=$url answers "$1/share/bidgate/price_script.sh" /tmp/sample
  stop
}

check_clone() {
  cp -r /shared/source "/opt/another folder"
  cd "/opt/another folder"
  use_any_port config/sample/bidgate.yaml
  start 'until you press Ctrl-C' scripts/run
  grep '^  decline: .*gpu_reserve' /tmp/log
  grep '^  bid: [0-9]' /tmp/log
  stop
  cp /shared/source/config/sample/bidgate.yaml config/sample/

  scripts/package
  rm -f /shared/*.deb
  cp build/*.deb /shared/
  cmake --install build > /dev/null
  cd /
  rm -r "/opt/another folder"
  serves_the_sample /usr/local
}

check_package() {
  local config=/etc/bidgate/bidgate.yaml sample=/usr/share/bidgate/sample token
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends /shared/*.deb > /dev/null
  [[ $(stat -c '%a %U %G' /etc/bidgate/token) == '640 root bidgate' ]]
  token=$(< /etc/bidgate/token)

  use_any_port $config
  sed -i "s|# token_file:|token_file:|; s|# snapshot: .*|snapshot: $sample/cluster.json|" $config
  # shellcheck disable=SC2046 # The unit's command is a list of words.
  start 'listening on' setpriv --reuid bidgate --regid bidgate --init-groups \
    $(sed -n 's/^ExecStart=//p' /usr/lib/systemd/system/bidgate.service)
  bidgate hook --config $config --url "$url" > /tmp/hook.sh
  answers /tmp/hook.sh $sample
  stop
  [[ -s /var/lib/bidgate/journal.db ]]

  dpkg --install /shared/*.deb > /dev/null
  grep -q "snapshot: $sample" $config
  [[ $(< /etc/bidgate/token) == "$token" ]]

  apt-get install -y -qq --no-install-recommends systemd > /dev/null 2>&1
  systemd-analyze verify bidgate.service
  dpkg --purge bidgate > /dev/null
  [[ ! -e /etc/bidgate && ! -e /usr/bin/bidgate ]]
}

check_image() {
  ((EUID == 65532))
  [[ ! -e /etc/bidgate/token && ! -e /usr/bin/g++ ]]
  serves_the_sample /usr
}

"check_$1"
