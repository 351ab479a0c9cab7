#!/bin/sh
# The part of `./lab doctor` that needs no build. It lists every tool and library that the build
# needs, where Meson stops at the first that is missing.
have() { command -v "$1" >/dev/null 2>&1; }
row() { printf '  %-4s  %-19s%s\n' "$@"; }

# Usage: tool NAME PROGRAM REMEDY
tool() {
  if ! have "$2"; then
    row FAIL "$1" "not found. $3"
  elif version=$("$2" --version 2>&1); then
    row ok "$1" "$(printf '%s\n' "$version" | sed -n '/[0-9]\.[0-9]/{p;q;}')"
  else
    row FAIL "$1" "$(command -v "$2") does not start. $3"
  fi
}

# Usage: library NAME HEADER PACKAGE
library() {
  # shellcheck disable=SC2046
  if echo "#include <$2>" | "$compiler" -std=c++20 $(pkg-config --cflags "$1" 2>/dev/null) -xc++ -E - >/dev/null 2>&1; then
    row ok "$1" "$2"
  else
    row FAIL "$1" "$2 not found. Debian's package is $3"
  fi
}

have nvcc || PATH=$PATH:/usr/local/cuda/bin
compiler=g++
! have "${CXX:-}" || compiler=$CXX

echo Needed
tool "CUDA Toolkit" nvcc "The lab needs version 12 or 13"
if have nvcc && have "$compiler"; then
  if trouble=$(sh "$(dirname -- "$0")/../../tools/find_toolkit.sh" "$(command -v nvcc)" 2>&1 >/dev/null); then
    row ok "a small kernel" "compiles"
  else
    row FAIL "a small kernel" "$trouble"
  fi
fi
tool compiler "$compiler" "Debian's package is g++"
tool binutils nm "Debian's package is binutils"
case $(meson --version 2>/dev/null) in
0.*) row FAIL Meson "$(meson --version) is too old. The lab needs 1.0 or newer" ;;
*) tool Meson meson "Debian's package is meson" ;;
esac
tool Ninja ninja "Debian's package is ninja-build"
tool pkg-config pkg-config "Debian's package is pkg-config"
if have "$compiler"; then
  library doctest doctest/doctest.h doctest-dev
  library fmt fmt/format.h libfmt-dev
  library CLI11 CLI/CLI.hpp libcli11-dev
  library nlohmann_json nlohmann/json.hpp nlohmann-json3-dev
  library tomlplusplus toml++/toml.h libtomlplusplus-dev
  library libzstd zstd.h libzstd-dev
  library liblz4 lz4.h liblz4-dev
  library libdw elfutils/libdw.h libdw-dev
else
  row -- libraries "looked for once there is a compiler"
fi
printf '\nOptional\n'
row -- cmark-gfm "lays out pages. Debian's packages are libcmark-gfm-dev and libcmark-gfm-extensions-dev"
row -- "GPU, MPI, tools" "looked at once the lab is built"
