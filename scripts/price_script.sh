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
head+="X-Hook-Timeout: $seconds$crlf"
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

# Where a pause or a ban is noted down, to hold while the daemon is away.
name=bidgate-$EUID-$host-$port ban=${owner//%/%25}
[[ $ban != AKASH1* ]] || ban=${ban,,}
ban=denied-${ban//\//%2F} here=${AKASH_HOME:-${HOME-}/.akash}/$name there=${TMPDIR:-/tmp}/$name

# Without its line end, a price may have been cut short.
price=
if [[ ${answer:8:4} == ' 200' && $body == 'bid '[0-9]*$'\n' ]]; then
  price=${body:4:-1}
  if [[ $price != *[!0-9.]* && $price != *.*.* && $price != *. ]]; then
    echo "$price"
    [[ -s $here.paused || -s $here.$ban || -s $there.paused || -s $there.$ban ]] || exit 0
  else
    price=
  fi
fi

# Others may share the folder.
is_ours() { [[ -O $1 && -f $1 && ! -L $1 ]]; }

is_noted() {
  for note in {"$here","$there"}."$1"; do
    [[ -s $note ]] && is_ours "$note" && return
  done
}

# Builtins cannot remove a file, so an empty one counts as none.
lift() {
  for note in {"$here","$there"}."$1"; do
    [[ -s $note ]] && is_ours "$note" && true > "$note"
  done 2> /dev/null
  return 0
}

if [[ -n $price ]]; then
  lift paused
  lift "$ban"
  exit 0
fi

note_down() {
  is_noted "$1" && return
  for prefix in "$here" "$there"; do
    note=$prefix.$1
    if [[ ! -e $note && ! -L $note ]]; then
      # Under an allow list, anyone can add a ban.
      bans=("$prefix".denied-*)
      [[ $1 == paused || ${#bans[@]} -lt 10000 ]] || return
      umask 077
      set -o noclobber
      true > "$note"
      set +o noclobber
    fi
    is_ours "$note" && echo "$1" >> "$note" && return
  done 2> /dev/null
}

status=${answer%%"$crlf"*}
[[ $body != *'"detail":"'* ]] || detail=${body#*'"detail":"'} status+=": ${detail%'"}'*}"
status=${status//'\"'/'"'}
case $status in
  'HTTP/1.'?' 200'*)
    [[ $body == 'decline '*$'\n' ]] || decline "bidgate: the answer is neither a bid nor a decline"
    codes=${answer#*"${crlf}X-Decline-Codes: "}
    codes=${codes%%"$crlf"*} reasons=${body:8:-1}
    [[ $codes == paused ]] || lift paused
    case " $codes " in
      ' paused ') note_down paused ;;
      *' owner_denied '*) note_down "$ban" ;;
      *' source_stale '* | ' search_limit ') ;; # The owner may not have been looked up.
      *) lift "$ban" ;;
    esac || reasons+=" (the hook could not note this in ${here%/*}, so an outage would lift it)"
    # With no owner, anyone may be asking, and may read this.
    [[ -n $owner ]] || reasons=$codes
    decline "${reasons//[[:cntrl:]]/?}"
    ;;
  'HTTP/1.'?' 50'[234]*) cause=${status#* } ;; # It cannot answer yet, or a proxy cannot reach it.
  HTTP/*)
    status=${status#* }
    decline "bidgate refused the request: ${status//[^[:print:]]/?}"
    ;;
  *)
    cause=${answer%%["$crlf"]*}
    cause=${cause##*: }
    ;;
esac
cause=${cause//[^[:print:]]/?}
cause=${cause:-it closed the connection with no answer}

if { code=paused && is_noted paused; } || { code=owner_denied && is_noted "$ban"; }; then
  [[ -n $owner ]] || decline "$code"
  printf -v note %q "$note"
  decline "$code: bidgate is unreachable ($cause), so its last answer holds. To lift it: rm $note"
fi

LC_ALL=$callers_locale
decline "bidgate is unreachable: $cause"
