#!/bin/sh
# Usage: list_stubs.sh SOURCE SOURCE CUDA_H
# Prints a definition of every function of the driver that the sources lack. Each stops the program.
set -eu
echo 'extern "C" {'
echo '[[gnu::weak]] void labDriverLacks(const char*);'
echo 'static int refuse(const char* name) { if (labDriverLacks) labDriverLacks(name); return 801; }'
defined=$(sed -n 's/^CUresult \(cu[A-Za-z]*\)(.*/\1\n\1_v2/p' "$1" "$2")
grep -ow 'cu[A-Z][A-Za-z0-9_]*' "$3" | sort -u | grep -vxF "$defined" |
  sed 's/.*/int &() { return refuse("&"); }/'
echo '}'
