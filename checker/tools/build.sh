# Part of ./lab: runs Meson and Ninja. A function that fails leaves the reason in $lack.
# shellcheck shell=sh disable=SC2034,SC2154

log=$build/setup.log
options=$build/options # Those given to Meson by hand. They outlast a change of toolchain.

# A path that the present build was made with: root or nvcc.
built_with() {
  # The second is where an earlier version wrote it.
  cat "$build/checker/config.hpp" "$build/checker/judge/config.hpp" 2>/dev/null |
    sed -n "/ $1 = R\"path(/{s/.*R\"path(\(.*\))path\";/\1/p;q;}"
}

# Meson must look again when this changes. MPI's headers are among the flags for clangd.
inventory() {
  sh "$root/lessons/list.sh"
  command -v mpicxx || true
}

meson_setup() {
  for tool in meson ninja; do
    have $tool || { lack="$tool is missing" && return 1; }
  done
  if ! meson setup "$@" "$build" "$root" >"$log" 2>&1; then
    lack=$(sed -n 's/.*ERROR: \(Problem encountered: \)\{0,1\}//p' "$log" | sed -n 1p)
    lack="${lack:-Meson failed} (see $log)"
    return 1
  fi
  inventory >"$build/lessons.txt"
}

# Meson forgets all that it found. Compiled files stay, and Ninja uses those that still fit.
configure() {
  if [ -e "$build/build.ninja" ] && [ -e "$build/meson-private/cmd_line.txt" ]; then
    sed -n '/^\[options]/,/^$/s/^\([^ ]*\) = /-D\1=/p' "$build/meson-private/cmd_line.txt" >"$options"
  fi
  rm -rf "$build/meson-private" "$build/build.ninja"
  set --
  [ ! -e "$options" ] || while read -r option; do set -- "$@" "$option"; done <"$options"
  meson_setup "$@"
}

# A compiler takes up to a gigabyte, and WSL2 often has more cores than that allows.
count_jobs() {
  free_kb=$(sed -n 's/^MemAvailable: *\([0-9]*\).*/\1/p' /proc/meminfo)
  fit=$((${free_kb:-0} / 1000000))
  cores=$(OMP_NUM_THREADS='' nproc) # Clusters often set it to 1, and nproc obeys.
  echo $((fit < 1 ? 1 : fit < cores ? fit : cores))
}

build_lab() {
  [ "$(inventory)" = "$(cat "$build/lessons.txt" 2>/dev/null)" ] || meson_setup --reconfigure || return 1
  case $(ninja -C "$build" -n product 2>&1) in *"no work to do"*) return 0 ;; esac
  say "Building the lab. The first time takes a few minutes."
  ninja -C "$build" -j "$(count_jobs)" product >&2 && return 0
  lack="the build failed, with the messages above"
  return 1
}

cannot_build() {
  [ "$command" = doctor ] || give_up "" "$@"
  sh "$root/checker/cli/study/triage.sh"
  printf '%s\n' "" "$@"
  exit 3
}
