#!/bin/bash
# bidgate's bid hook for the Akash provider: it asks the daemon about the order on stdin.
# A bid is one number on stdout, and exit 0. A decline is its reasons on stderr, and exit 1.
# It runs for every order, so it uses only bash's builtins.

default_url='http://127.0.0.1:8480'
default_token=''

decline() {
  printf '%s\n' "$1" >&2
  exit 1
}

# Prints its process id, then the daemon's answer or bash's error. It runs in a process of its
# own because /dev/tcp has no timeout: killing it is the only way to give up.
exchange() {
  local answer
  echo "$BASHPID"
  exec 3<> "/dev/tcp/$1/$2" || return
  echo -nE "$3" >&3
  read -r -N 1000000 -u 3 answer
  echo -nE "$answer"
}

# Exits, unless the daemon cannot be reached. Then it returns, with the cause in $unreachable.
ask() {
  local LC_ALL=C # So that lengths are in bytes.
  local url=${BIDGATE_URL:-$default_url} token=${BIDGATE_TOKEN:-$default_token}
  local seconds=${BIDGATE_TIMEOUT:-4} owner=${AKASH_OWNER-} crlf=$'\r\n'
  local address host port=80 path request child answer status line

  read -r -N 2000000 order
  [[ $owner != *[![:print:]]* ]] || decline "bidgate: AKASH_OWNER is not an address"
  [[ $url != https://* ]] || decline "bidgate: the URL must start with http://"
  url=${url#http://}
  address=${url%%/*}
  path=${url#"$address"}
  host=$address
  if [[ $address == *:*[0-9] ]]; then host=${address%:*} port=${address##*:}; fi

  request="POST ${path%/}/v1/bid HTTP/1.0${crlf}Host: $address${crlf}Accept: text/plain$crlf"
  [[ -z $token ]] || request+="Authorization: Bearer ${token//[$crlf]/}$crlf"
  request+="X-Akash-Owner: $owner${crlf}Content-Length: ${#order}$crlf$crlf$order"

  shopt -s lastpipe
  exchange "${host//[][]/}" "$port" "$request" 2>&1 | {
    read -r child
    read -r -N 1000000 -t "$seconds" answer
    if (($? > 128)); then
      answer="no answer in $seconds s"
      kill -KILL "$child"
    fi
  }

  status=${answer%%"$crlf"*}
  line=${answer#*"$crlf$crlf"}
  case $status in
    'HTTP/1.'?' 200'*) ;;
    'HTTP/1.'?' 50'[234]*) unreachable=${status#* } && return ;;
    HTTP/*)
      [[ $line != *'"detail":"'* ]] || line=${line#*'"detail":"'} status+=": ${line%'"}'*}"
      decline "bidgate refused the request: ${status#* }"
      ;;
    *)
      answer=${answer%%$'\n'*}
      unreachable=${answer##*: }
      return
      ;;
  esac

  # Without its line end, a price may have been cut short.
  if [[ $line == 'bid '*$'\n' ]]; then
    line=${line:4:-1}
    if [[ $line == [0-9]* && $line != *[!0-9.]* && $line != *.*.* && $line != *. ]]; then
      echo "$line"
      exit 0
    fi
  elif [[ $line == 'decline '*$'\n' ]]; then
    [[ -z $owner ]] || decline "${line:8:-1}"
    # With no owner, anyone may be asking, and may read this.
    line=${answer#*"${crlf}X-Decline-Codes: "}
    decline "${line%%"$crlf"*}"
  fi
  decline "bidgate: the answer is neither a bid nor a decline"
}

ask
decline "bidgate is unreachable: ${unreachable:-it closed the connection with no answer}"
