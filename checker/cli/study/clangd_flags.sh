#!/bin/sh
# Usage: clangd_flags.sh FOLDER CUDA_HEADERS COMPILER...
# Writes the flags with which clangd reads lessons on this machine. The checkout's .clangd names them.
set -eu
folder=$1 include=$2
shift 2

# clang wants NVIDIA's layout of folders, and two headers that a toolkit may lack.
rm -rf "$folder"
mkdir -p "$folder/bin" "$folder/lib" "$folder/nvvm/libdevice" "$folder/spare"
ln -s "$include" "$folder/include"
touch "$folder/spare/texture_fetch_functions.h" "$folder/spare/curand_mtgp32_kernel.h"
cp "$(dirname "$0")/../../tools/cache_hints.cuh" "$folder/spare"

{
  printf '%s\n' -xcuda -std=c++20 --cuda-host-only -nocudalib -Wno-unknown-cuda-version \
    "--cuda-path=$folder" "-idirafter$folder/spare" -include "$folder/spare/cache_hints.cuh"
  [ "$include" = /usr/include ] || printf '%s\n' "-isystem$include" "-isystem$include/cccl"
  # Old clangs know textures that CUDA has dropped, and in C++20 take the device's printf and
  # operator new for the host's.
  printf '%s\n' -D__CLANG_CUDA_TEXTURE_INTRINSICS_H__ -Xclang -fcuda-allow-variadic-functions \
    -Xclang -fno-cxx-modules
  # The standard library is that of the lab's compiler, which clang may not find by itself.
  LC_ALL=C "$@" -xc++ -E -v /dev/null 2>&1 | sed -n '/^#include </,/^End/s/^ //p' |
    sed -n -e '/\/c++/{s/^/-stdlib++-isystem/p;d;}' -e '/sysroot/s/^/-idirafter/p'
  { mpicxx -show 2>/dev/null || true; } | tr ' ' '\n' | sed -n 's/^-I/-isystem/p'
} >"$folder/compile_flags.txt"
