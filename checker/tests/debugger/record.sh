#!/bin/sh
# Prints what cuda-gdb says of kernels.cu on this machine's card, for recorded.txt.
set -eu
cd "$(dirname "$0")"
program=$(mktemp)
trap 'rm -f "$program"' EXIT
nvcc -std=c++20 -g -G -arch=native kernels.cu -o "$program"
echo "# $(nvidia-smi --query-gpu=name --format=csv,noheader), CUDA $(nvcc --version | grep -o 'release [0-9.]*')"
# It knows a kernel's names only once that is loaded, and leaves enumerators mangled.
sh script.sh | sed 's/ if / -force-condition if /' |
  cuda-gdb -q -ex 'set width 0' -ex 'set breakpoint pending on' -ex 'set cuda break_on_launch application' \
    -ex run -ex 'set cuda break_on_launch none' "$program" | grep -o '\$[0-9]* = .*' | c++filt
