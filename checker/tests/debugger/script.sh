#!/bin/sh
# Prints the commands that the marks in kernels.cu stand for. Both debuggers take them.
grep -n '// AT [0-9]' "$(dirname "$0")/kernels.cu" | sed 's|^\([0-9]*\):.*// AT \([0-9]*\) |\2 \1 |' | sort -n | awk '
  {
    line = $2 + 1
    sub(/^[0-9]* [0-9]* /, "")
    count = split($0, parts, "; ")
    print "break kernels.cu:" line " if " parts[1]
    print "continue"
    print "delete " NR
    for (i = 2; i <= count; ++i) print parts[i] ~ /^!/ ? substr(parts[i], 2) : "print " parts[i]
  }'
