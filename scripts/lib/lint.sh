# shellcheck shell=bash
# Formatters and linters. Call these from the project's root.

# lint [FILE...] checks the named files, or all of them.
lint() {
  local file files=("$@") cpp=() units=() shell=() python=() typed=() scripts=()
  if (($# == 0)); then
    mapfile -t files < <(git ls-files --cached --others --exclude-standard)
  fi
  for file in "${files[@]}"; do
    [[ -f $file ]] || continue
    case $file in
      *.cpp) cpp+=("$file") units+=("$file") ;;
      *.h) cpp+=("$file") ;;
      tests/e2e/*.py) python+=("$file") ;;
      *.py) python+=("$file") typed+=("$file") ;;
      *.js) scripts+=("$file") ;;
      *.sh | scripts/* | .ci/run | tests/*/run | cmake/debian/p*) shell+=("$file") ;;
    esac
  done
  ((${#cpp[@]} == 0)) || clang-format-19 --dry-run --Werror "${cpp[@]}"
  ((${#shell[@]} == 0)) || shellcheck --external-sources "${shell[@]}"
  ((${#python[@]} == 0)) || /usr/bin/python3 -m flake8 "${python[@]}"
  ((${#typed[@]} == 0)) || /usr/bin/python3 -m mypy "${typed[@]}"
  if ((${#scripts[@]} > 0)); then
    # A Node.js from elsewhere does not look for Debian's modules.
    NODE_PATH=/usr/share/nodejs eslint --format unix "${scripts[@]}"
    tsc --project src/daemon/dashboard
    tsc --project tests/e2e/support/chain_sdk
  fi
  if ((${#units[@]} > 0)); then
    /usr/bin/python3 scripts/lib/private_names.py "${units[@]}"
    # clang-tidy needs the commands, and the header that protoc writes.
    sanitized_build build/test address,undefined chain_messages > /dev/null
    /usr/bin/python3 scripts/lib/tidy.py build/test "${units[@]}"
  fi
}
