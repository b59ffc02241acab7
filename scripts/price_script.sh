#!/bin/bash
# bidgate's bid hook for the Akash provider: it asks the daemon about the order on stdin.
# A bid is one number on stdout, and exit 0. A decline is its reasons on stderr, and exit 1.
# It runs for every order, so it uses only builtins, and a bid leaves before the rest is parsed.

default_url='http://127.0.0.1:8480'
default_token=''

decline() {
  printf '%s\n' "$1" >&2
  exit 1
}

callers_locale=${LC_ALL-}
LC_ALL=C # So that lengths are in bytes.
url=${BIDGATE_URL:-$default_url} token=${BIDGATE_TOKEN:-$default_token}
seconds=${BIDGATE_TIMEOUT:-4} owner=${AKASH_OWNER-} crlf=$'\r\n'

read -r -N 2000000 order
[[ $owner != *[![:print:]]* ]] || decline "bidgate: AKASH_OWNER is not an address"
# Anything else would make the timed read below wait for ever.
seconds=${seconds%s}
[[ $seconds == *[1-9]* && $seconds != *[!0-9.]* && $seconds != *.*.* ]] ||
  decline "bidgate: BIDGATE_TIMEOUT must be a number of seconds, above 0"
url=${url//[[:space:]]/}
url=${url#[Hh][Tt][Tt][Pp]://}
[[ $url != *://* ]] || decline "bidgate: the URL must start with http://"
address=${url%%/*}
path=${url:${#address}} host=$address port=80
path=${path%/}
[[ $address != *:*[0-9] ]] || host=${address%:*} port=${address##*:}
[[ $host != '['* ]] || host=${host:1:-1}

head="POST ${path%/v1/bid}/v1/bid HTTP/1.0${crlf}Host: $address${crlf}Accept: text/plain$crlf"
[[ -z $token ]] || head+="Authorization: Bearer ${token%%["$crlf"]*}$crlf"
head+="X-Akash-Owner: $owner${crlf}Content-Length: ${#order}$crlf$crlf"

# /dev/tcp has no timeout, so a child uses it, and can be killed. The child prints its process id,
# and later the whole answer, or bash's error, at once. A timed read is slow, so it takes one byte.
# Bash's patterns take minutes over a large page, so the answer is cut short.
shopt -s lastpipe
{
  echo "$BASHPID"
  exec 3<> "/dev/tcp/$host/$port" && echo -nE "$head$order" >&3
  read -r -N 16384 -u 3 answer
  echo -nE "$answer"
} 2>&1 | {
  read -r child
  read -r -N 1 -t "$seconds" first
  if (($? > 128)); then
    kill -KILL "$child"
    first='' answer="no answer in $seconds s"
  else
    read -r -N 16384 answer
  fi
}
answer=$first$answer
body=${answer##*"$crlf"}

# Without its line end, a price may have been cut short.
if [[ ${answer:8:4} == ' 200' && $body == 'bid '[0-9]*$'\n' ]]; then
  price=${body:4:-1}
  if [[ $price != *[!0-9.]* && $price != *.*.* && $price != *. ]]; then
    echo "$price"
    exit 0
  fi
fi

status=${answer%%"$crlf"*}
case $status in
  'HTTP/1.'?' 200'*)
    [[ $body == 'decline '*$'\n' ]] || decline "bidgate: the answer is neither a bid nor a decline"
    [[ -z $owner ]] || decline "${body:8:-1}"
    # With no owner, anyone may be asking, and may read this.
    codes=${answer#*"${crlf}X-Decline-Codes: "}
    decline "${codes%%"$crlf"*}"
    ;;
  'HTTP/1.'?' 50'[234]*) cause=${status#* } ;; # From a proxy in between.
  HTTP/*)
    [[ $body != *'"detail":"'* ]] || body=${body#*'"detail":"'} status+=": ${body%'"}'*}"
    status=${status//'\"'/'"'}
    decline "bidgate refused the request: ${status#* }"
    ;;
  *)
    cause=${answer%%["$crlf"]*}
    cause=${cause##*: }
    ;;
esac

LC_ALL=$callers_locale
decline "bidgate is unreachable: ${cause:-it closed the connection with no answer}"
