#!/bin/sh
# Usage: record.sh > CARD.tsv, with a Hopper card and Nsight Compute. `lab calibrate` gives CARD.json.
# Prints each case's file and name, whether it is held out, its time, and its limit by Nsight
# Compute's own rule: the busiest unit, or latency if none is 60% busy.
set -eu
cd "$(dirname "$0")"
built=$(mktemp -d)
trap 'rm -rf "$built"' EXIT
for file in *.cu; do
  nvcc -std=c++20 -lineinfo -gencode=arch=compute_90a,code=sm_90a "$file" -o "$built/${file%.cu}" &
done
wait

busy=avg.pct_of_peak_sustained_elapsed
limits() {
  ncu --profile-from-start off --clock-control none --page raw --csv \
    --metrics "breakdown:sm__throughput.$busy,breakdown:gpu__compute_memory_throughput.$busy" "$@" |
    awk -F '","' -v busy="$busy" '
      function limit(unit) {
        if (unit ~ /dram|fbpa/) return "memory"
        if (unit ~ /lts__d_atomic/) return "atomics"
        if (unit ~ /lts__|xbar/) return "l2"
        if (unit ~ /idc__|_adu/) return "constants"
        if (unit ~ /l1tex__|_lsu|mio/) return "l1"
        if (unit ~ /fp64|pipe_shared/) return "fp64"
        if (unit ~ /tensor/) return "tensor"
        if (unit ~ /_xu/) return "special"
        if (unit ~ /_alu|fmaheavy/) return "integer"
        return unit ~ /_fma|fp16/ ? "fp32" : "issue"
      }
      /^"ID"/ { split($0, units, "\",\"") }
      /^"[0-9]/ {
        most = 60; found = "latency"
        for (i = 1; i <= NF; ++i)
          if (index(units[i], busy) && units[i] !~ /^(sm__throughput|gpu__compute_memory)/ && $i + 0 > most) {
            most = $i + 0; found = limit(units[i])
          }
        print found
      }'
}

for program in "$built"/*; do
  # shellcheck disable=SC2046 # The names are plain words.
  set -- $("$program")
  "$program" 21 "$@" | sed "s/^/${program##*/} /" >"$program.times"
  limits "$program" 1 "$@" | paste "$program.times" -
done | awk -v OFS='\t' '
  BEGIN { print "file", "case", "set", "us", "limit" }
  { print $1, $2, $1 ~ /^held_out/ ? "held-out" : "fitted", $3, $4 }'
