# shellcheck shell=bash
# Sourced by the scripts that build for other targets, after needs.sh.

target_directory=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}")
cross_directory=$target_directory/cross
# The latest Rust for which conda-forge has the standard library of both aarch64 and wasm32.
conda_rust_version=1.94.0

# Installs the standard library of each given target, and sets `cross_rustc` to a compiler that can use them.
# rustup is tried first, and then conda-forge.
install_targets() {
  if command -v rustup >/dev/null && RUSTUP_MAX_RETRIES=0 rustup target add "$@" 2>/dev/null; then
    cross_rustc=rustc
    return
  fi
  local prefix=$cross_directory/rust-$conda_rust_version target action=create packages=()
  cross_rustc=$prefix/bin/rustc
  for target in "$@"; do
    [ -d "$prefix/lib/rustlib/$target" ] || packages+=("rust-std-$target=$conda_rust_version")
  done
  [ ${#packages[@]} -gt 0 ] || return 0
  command -v micromamba >/dev/null || { echo "rustup cannot install $*, and micromamba is not on PATH" >&2; exit 1; }
  [ ! -d "$prefix/conda-meta" ] || action=install
  # The dependencies are a C toolchain, and the system's is used instead.
  micromamba "$action" --yes --quiet --no-deps --prefix "$prefix" --override-channels --channel conda-forge \
    {rust,rust-std-x86_64-unknown-linux-gnu}="$conda_rust_version" "${packages[@]}" >&2
}

# Usage: build_for_target TARGET RUSTFLAGS [CARGO_BUILD_ARGUMENT...]
build_for_target() {
  RUSTC=$cross_rustc RUSTFLAGS=$2 cargo build --locked --ignore-rust-version \
    --target "$1" --target-dir "$cross_directory" "${@:3}"
}

# Runs the wasm32 program at the given path under Node, with the imports that the programs in trials/ declare.
run_in_node() {
  command -v node >/dev/null || need nodejs
  node -e '
    const { readFileSync, writeSync } = require("node:fs");
    let input;
    const host = {
      read_byte: () => (input ??= readFileSync(0).values()).next().value ?? -1,
      write_byte: (byte) => writeSync(1, Uint8Array.of(byte)),
    };
    const module = new WebAssembly.Module(readFileSync(process.argv[1]));
    process.exitCode = new WebAssembly.Instance(module, { host }).exports.main(0, 0);' "$1"
}
