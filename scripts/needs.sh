# shellcheck shell=bash
# Sourced by the other scripts: goes to the repository's root, and installs what they need.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

command -v cargo >/dev/null || { echo "Embra needs Rust 1.100 or later: see https://rustup.rs" >&2; exit 1; }

# Mesa complains on standard error when this is unset, as it is on a server.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}

# Installs those of these Debian packages that are missing. Other systems are left as they are.
need() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Mesa's Vulkan works on most GPUs, and in software where there is none.
need_graphics() {
  need gcc libc6-dev libvulkan1 mesa-vulkan-drivers
}
