# shellcheck shell=bash
# What the scripts need from Debian or Ubuntu, and how it is installed.

# Debian 12's default Boost is 1.74, which is too old. Later systems have 1.83 by default.
boost_packages() {
  local version=""
  if grep -qx 'VERSION_CODENAME=bookworm' /etc/os-release; then version=1.81; fi
  echo "libboost$version-dev" "libboost-json$version-dev" "libboost-url$version-dev"
}

# Installs those of the named packages that are missing.
install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query > /dev/null; then
    echo "This is not Debian or Ubuntu, so these are taken as installed: $*" >&2
    return
  fi
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then return; fi
  if ((EUID != 0)); then as_root=(sudo); fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq -o DPkg::Lock::Timeout=600 --no-install-recommends "${missing[@]}" >&2
}

install_build_packages() {
  local boost
  read -ra boost <<< "$(boost_packages)"
  install_packages g++ cmake ninja-build ccache "${boost[@]}" libssl-dev libyaml-cpp-dev \
    nlohmann-json3-dev libfmt-dev libcli11-dev zlib1g-dev libsqlite3-dev libprotobuf-dev \
    protobuf-compiler
}

# Debian 12 has promtool only in a package that also starts a server, so it is unpacked from that.
install_promtool() {
  local folder=$PWD/build/promtool
  PATH+=:$folder/usr/bin
  if command -v promtool > /dev/null; then return; fi
  if ! grep -qx 'VERSION_CODENAME=bookworm' /etc/os-release; then
    install_packages promtool
    return
  fi
  mkdir -p "$folder"
  (cd "$folder" && apt-get download -qq prometheus &&
    dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x ./usr/bin/promtool && rm prometheus_*.deb)
}

install_test_packages() {
  install_build_packages
  install_packages git curl openssl catch2 mold clang-19 libclang-rt-19-dev llvm-19 \
    clang-format-19 clang-tidy-19 shellcheck python3 python3-pytest python3-yaml \
    python3-jsonschema python3-typeshed flake8 mypy eslint node-typescript
  # Ubuntu has Chromium only as a snap. The dashboard's tests say so if they find none.
  if grep -qx ID=debian /etc/os-release; then
    install_packages chromium chromium-driver python3-selenium
  fi
  install_promtool || echo "promtool could not be installed, so its tests cannot run" >&2
}
