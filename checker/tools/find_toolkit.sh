#!/bin/sh
# Usage: find_toolkit.sh NVCC
# Proves the toolkit that NVCC belongs to, and prints three lines about it: its version, the folder
# of its headers, and its runtime library. Toolkits from NVIDIA, Debian and conda all lie differently.
set -eu
nvcc=$1
refuse() {
  printf '%s %s\n' "$nvcc" "$1" >&2
  exit 1
}

version=$("$nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p')
case $version in
'') refuse "does not start" ;;
12.* | 13.*) ;;
*) refuse "is CUDA $version, and the lab needs 12 or 13" ;;
esac

# Only compiling shows a clash with g++ or glibc. nvcc passes names through a shell, so it gets a copy.
folder=$(mktemp -d 2>/dev/null) || refuse "cannot be tried: no folder can be made in ${TMPDIR:-/tmp}"
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT TERM
cp "$(dirname -- "$0")/probe.cu" "$folder"
if ! complaint=$(cd "$folder" && LC_ALL=C TMPDIR=. "$nvcc" -std=c++20 -arch=sm_75 -cudart=shared --no-device-link \
  -w -MD -MF headers -o probe probe.cu 2>&1); then
  first=$(printf '%s\n' "$complaint" | sed -n '/error\|fatal\|cannot\|No such/{p;q;}')
  case $complaint in
  *"exception specification is incompatible"*) cause=", because it is too old for this system's C library (glibc)" ;;
  *"unsupported GNU version"*) cause=", because it is too old for this system's g++" ;;
  *) cause= ;;
  esac
  refuse "(CUDA $version) cannot compile a small kernel$cause. It says: ${first:-$complaint}"
fi

header=$(sed -n 's/^ *\(.*\/cuda_runtime_api\.h\).*/\1/p' "$folder/headers" | sed -n '1{s/\\ / /g;p;}')
[ -n "$header" ] || refuse "does not say where its headers are"
include=$(cd -P "$(dirname "$header")" && pwd)
for libraries in "$include/../lib" "$include/../lib64" "$include/../lib/$(uname -m)-linux-gnu"; do
  library=$libraries/libcudart.so.${version%.*}
  if [ -e "$library" ]; then
    printf '%s\n' "$version" "$include" "$(readlink -f "$library")"
    exit 0
  fi
done
refuse "lacks its runtime, libcudart.so.${version%.*}, in $include/.."
