# shellcheck shell=bash
# Sourced by the scripts that run the C and C# hosts, after needs.sh.

capi=crates/embra-capi
c_flags=(-std=gnu11 -Wall -Wextra -Werror -I "$capi/include")

# Builds the library, the `embra` program and the Rust host with the given profile, and sets `built` to their directory.
build_library() {
  cargo build --locked --profile "$1" ${EMBRA_WORKSPACE_FLAG:+--workspace} --lib --bin embra --example same_calls
  built=$(realpath "${CARGO_TARGET_DIR:-target}/${1/dev/debug}")
  mkdir -p "$built/hosts"
}

# Usage: build_c_program NAME COMPILER_ARGUMENT...
build_c_program() {
  cc "${c_flags[@]}" "${@:2}" "$built/libembra_capi.a" -lm -lpthread -ldl -o "$built/hosts/$1"
}

# Builds a program with the C# wrapper, for Mono. Usage: build_mono_program NAME COMPILER_ARGUMENT...
build_mono_program() {
  need mono-mcs mono-runtime
  mcs -unsafe -optimize -langversion:7 -warn:4 -warnaserror -nowarn:1692 "$capi"/csharp/*.cs "${@:2}" \
    -out:"$built/hosts/$1.exe"
}

# Builds the library, and the same calls in Rust, C and C#. Arguments: the profile, and then flags for the C compiler.
build_hosts() {
  build_library "$1"
  build_c_program same_calls -O2 "${@:2}" $capi/tests/hosts/same_calls.c
  build_mono_program SameCalls $capi/tests/hosts/SameCalls.cs
}

# Writes the pack that the C and C# tests load to the given path.
cook_test_pack() {
  in_rust cook "$1" $capi/tests/assets/puff.fx.toml
}

in_rust() { "$built/examples/same_calls" "$@"; }
in_c() { "$built/hosts/same_calls" "$@"; }
in_csharp() { LD_LIBRARY_PATH=$built mono "$built/hosts/SameCalls.exe" "$@"; }
