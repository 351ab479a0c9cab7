#!/bin/sh
# Runs pitfalls.cu, optimised and with -G, and prints the two side by side.
# Usage: pitfalls.sh NVCC
set -eu

if ! nvidia-smi -L >/dev/null 2>&1; then
  echo "This benchmark needs a GPU."
  exit 77
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for flag in -O2 -G; do
  "$1" -std=c++20 -arch=native $flag "$(dirname "$0")/pitfalls.cu" -o "$folder/pitfalls$flag" &
done
wait
for flag in -O2 -G; do
  "$folder/pitfalls$flag" >"$folder/times$flag"
done
printf '%s\n' '| What | µs | With -G |' '|---|---|---|'
cut -d'|' -f3- "$folder/times-G" | paste -d '' "$folder/times-O2" -
nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
