# Sourced by ./setup and ./check.

# Installs those of the named Debian packages that are missing.
install_packages() {
  local missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs what the build needs, and prepares build/ with these options for CMake.
configure_skerry() {
  install_packages clang-22 g++ cmake ninja-build lld-22 python3 llvm-22-dev liblld-22-dev libcli11-dev libfmt-dev \
    zlib1g-dev libzstd-dev libxml2-dev libgtest-dev librapidcheck-dev libvulkan-dev opencl-c-headers
  cmake --preset release --log-level=WARNING "$@" >/dev/null
}
