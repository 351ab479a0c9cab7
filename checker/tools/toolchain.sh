# Part of ./lab: chooses a toolchain, and remembers it. docs/setup.md gives the order of the routes.
# shellcheck shell=sh disable=SC2154

choice=$build/toolchain

agrees() {
  [ -z "$agreed" ] || return 0
  printf '%s [y/N] ' "$1" >&2
  read -r reply && case $reply in [yY]*) ;; *) false ;; esac
}

# The user's own choice, as by `module load cuda`. Inside `./lab shell` it may be the lab's.
nvcc_on_path=$(command -v nvcc || true)
case $nvcc_on_path in "$conda_home"/*) nvcc_on_path='' in_conda_shell=yes ;; *) in_conda_shell='' ;; esac

# It changes when the toolkit is upgraded or removed, or when the lab wants other packages.
fingerprint() {
  {
    "$nvcc" --version && readlink -f "$nvcc"
    if [ -n "$prefix" ]; then cat "$root/environment.yml"; else echo "$apt_packages"; fi
  } 2>/dev/null | cksum
}

remember() {
  printf '%s\n' "$root" "$prefix" "$nvcc" "$1" "$nvcc_on_path" "$asked_for" "$clashing_paths" >"$choice"
}

# An earlier version wrote only the first two lines.
recall() {
  made_for='' prefix='' nvcc='' made_with='' was_on_path='' was_asked_for='' clashing_paths=''
  [ ! -e "$choice" ] || for field in made_for prefix nvcc made_with was_on_path was_asked_for clashing_paths; do
    read -r "${field?}" || break
  done <"$choice"
}

use_toolchain() {
  if [ -n "$prefix" ]; then
    use_conda
  elif [ "$(command -v nvcc)" != "$nvcc" ]; then
    export PATH="${nvcc%/*}:$PATH"
  fi
}

compiles_a_kernel() {
  lack=$(use_toolchain && sh "$root/checker/tools/find_toolkit.sh" "$nvcc" 2>&1 >/dev/null)
}

# In a subshell, so that a toolchain that fails leaves nothing in the environment.
builds_the_lab() {
  remember unfinished
  lack=$(
    use_toolchain
    "$@" && { [ "$command" = shell ] || build_lab; } && exit 0
    printf '%s\n' "$lack" && exit 1
  ) && remember "$(fingerprint)"
}

# A build from a plain `meson setup build`, or from an earlier version, keeps its compiler.
configure_own() {
  if [ "$command" != setup ] && [ -z "$made_with" ] && [ -e "$build/build.ninja" ] &&
    [ "$(built_with root)" = "$root" ] && [ "$(built_with nvcc)" = "$nvcc" ]; then
    meson_setup --reconfigure && return 0
  fi
  configure
}

# Sets $packages_may_help if all that fails is something that apt could install.
own_route() {
  prefix='' lack="nvcc is missing" tried='' packages_may_help=''
  for nvcc in "$nvcc_on_path" "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" "${CUDA_PATH:+$CUDA_PATH/bin/nvcc}" \
    "$earlier_nvcc" /usr/local/cuda/bin/nvcc; do
    case $nvcc in "$conda_home"/* | [!/]*) continue ;; esac
    [ -x "$nvcc" ] || continue
    case $tried in *":$(readlink -f "$nvcc"):"*) continue ;; esac
    [ -z "$tried" ] || say "$lack" "Trying $nvcc instead."
    tried=$tried:$(readlink -f "$nvcc"):
    if compiles_a_kernel; then
      packages_may_help=yes
      builds_the_lab configure_own
      return
    fi
    have g++ || packages_may_help=yes
  done
  return 1
}

conda_works() {
  nvcc=$prefix/bin/nvcc clashing_paths=''
  if ! compiles_a_kernel; then
    clashing_paths=$(include_paths)
    [ "$clashing_paths" != :: ] && compiles_a_kernel || return 1
    say "The headers that CPATH or its kin name clash with this toolchain, so the lab leaves them out."
  fi
  builds_the_lab configure
}

conda_route() {
  [ ! -e "$conda_home" ] || make_conda_home || return 1
  prefix=$(wanted_prefix)
  if [ -e "$prefix/.complete" ] || { [ "$command" != doctor ] && find_conda && fetch_toolchain; }; then
    conda_works
  elif [ "$command" != setup ] && [ -n "$earlier_prefix" ] && [ -e "$earlier_prefix/.complete" ]; then
    say "Going on with the toolchain that was fetched before. To try for the new one: ./lab setup"
    prefix=$earlier_prefix
    conda_works
  else
    return 1
  fi
}

explain_the_cure() {
  if ! find_conda; then
    have curl || have wget || echo "First install curl. On Debian or Ubuntu: sudo apt-get install curl"
    printf '%s\n' "Install micromamba with this command, then run the lab again. It fetches all the rest (1.7 GB, without root)." \
      "" "$(micromamba_command)" "" "\`./lab setup --yes\` does both."
  elif [ "$command" = doctor ]; then
    echo "Run ./lab, and it fetches all that it needs with $conda (1.7 GB, without root)."
  else
    echo "Mend that, and run the same command again."
  fi
  echo "Or install a toolchain of your own: docs/setup.md lists its parts."
}

try_routes() {
  lack="there is no micromamba, mamba or conda" packages_may_help=''
  if [ -z "$asked_for$in_conda_shell" ]; then
    own_route && return 0
    say "The lab cannot use this machine's own toolchain: $lack"
  fi
  conda_route && return 0
  [ "$command" != doctor ] || return 1 # A doctor installs nothing.
  [ -z "$packages_may_help" ] || ! install_packages || ! own_route || return 0
  ! find_conda && offer_micromamba && conda_route
}

set_up() {
  say "Setting up Kernel Lab."
  earlier_prefix=$prefix earlier_nvcc=''
  [ "$(built_with root)" != "$root" ] || earlier_nvcc=$(built_with nvcc)
  [ "$command" = setup ] || asked_for=$was_asked_for
  try_routes || cannot_build "Kernel Lab cannot be built here yet: $lack" "" "$(explain_the_cure)"
}

still_holds() {
  [ "$made_for" = "$root" ] && [ -e "$build/build.ninja" ] && [ "$made_with" = "$(fingerprint)" ] || return 1
  if [ -n "$prefix" ]; then [ -e "$prefix/.complete" ]; else have ninja; fi || return 1
  # A toolkit that is newly on the path is meant to be used. One that has left it is still there.
  case $nvcc_on_path in '' | "$was_on_path" | "$nvcc") ;; *) [ -n "$was_asked_for" ] ;; esac
}

ensure_toolchain() {
  recall
  { [ "$command" != setup ] && still_holds; } || set_up
  use_toolchain
}
