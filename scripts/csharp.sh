# shellcheck shell=bash
# Sourced by the scripts that test the C# wrapper, after hosts.sh.

# Puts the .NET 10 SDK on PATH, from conda-forge unless it is installed. Fails if neither is available.
find_dotnet() {
  dotnet --list-sdks 2>/dev/null | grep -q '^10\.' && return
  local prefix
  prefix=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}/dotnet")
  if [ ! -x "$prefix/lib/dotnet/dotnet" ]; then
    command -v micromamba >/dev/null || return
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge 'dotnet-sdk=10' >&2 || return
  fi
  export DOTNET_ROOT=$prefix/lib/dotnet PATH=$prefix/lib/dotnet:$PATH
}

# Runs the C# tests on Mono and .NET. The argument is a scratch directory with `test.embra` from `cook_test_pack`.
# shellcheck disable=SC2154 # hosts.sh sets `built` and `capi`.
test_csharp() {
  local scratch=$1
  # As on Unity's iOS player, the functions are resolved in the process, and no library is on the search path.
  build_mono_program Tests -define:UNITY_IOS "$capi"/tests/csharp/*.cs
  LD_PRELOAD=$built/libembra_capi.so mono "$built/hosts/Tests.exe" "$scratch/test.embra"

  echo 'unsigned embra_get_abi_version(void) { return 1; }' | cc -shared -x c - -o "$scratch/other_version.so"
  if LD_PRELOAD=$scratch/other_version.so mono "$built/hosts/Tests.exe" "$scratch/test.embra" >"$scratch/log" 2>&1 ||
    ! grep -q 'has ABI version 1,' "$scratch/log"; then
    echo "the C# wrapper does not report a library with another ABI version" >&2
    return 1
  fi

  if ! find_dotnet; then
    echo "The C# tests were not run on .NET: install the .NET 10 SDK or micromamba" >&2
    [ -z "${CI:-}" ]
    return
  fi
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
  dotnet build "$capi/tests/csharp" --artifacts-path "$scratch/dotnet" --disable-build-servers >"$scratch/log" ||
    { cat "$scratch/log"; return 1; }
  LD_LIBRARY_PATH=$built dotnet "$scratch/dotnet/bin/Tests/debug/Tests.dll" "$scratch/test.embra"
}
