# Part of ./lab: fetches environment.yml's toolchain from conda-forge, and micromamba if need be.
# shellcheck shell=sh disable=SC2034,SC2154

# Outside the checkout, because conda's compiler breaks on a space in its path.
conda_home=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/kernel-lab
case $conda_home in *[!A-Za-z0-9_./@+-]*) conda_home=/var/tmp/kernel-lab-$(id -u) ;; esac
micromamba=$conda_home/bin/micromamba

platform() { uname -m | sed 's/^x86_64$/64/; s/^/linux-/'; }

# The version of CUDA to fetch, if not environment.yml's. A card's driver must know its major version.
cuda_to_fetch() {
  case $asked_for in [0-9]*) echo "$asked_for" && return ;; esac
  case $(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) in
  52[5-9].* | 5[3-7][0-9].*) echo 12.9 ;;
  esac
}

environment() {
  cuda=$(cuda_to_fetch)
  case $cuda in 12.[0-6]) gxx=12 ;; *) gxx='' ;; esac # Those refuse g++ 14.
  sed -e "s/_linux-64=/_$(platform)=/" -e "${cuda:+s/cuda-version=.*/cuda-version=$cuda/}" \
    -e "${gxx:+s/gxx=.*/gxx=$gxx/}" "$root/environment.yml"
}

wanted_prefix() { echo "$conda_home/toolchain-$(environment | cksum | cut -d' ' -f1)"; }
include_paths() { printf '%s\n' "${CPATH:-}:${CPLUS_INCLUDE_PATH:-}:${C_INCLUDE_PATH:-}"; }

use_conda() {
  # conda's own flags define NDEBUG, and nvcc refuses those for the linker.
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS NVCC_PREPEND_FLAGS NVCC_CCBIN PKG_CONFIG_PATH
  [ "$(include_paths)" != "$clashing_paths" ] || unset CPATH CPLUS_INCLUDE_PATH C_INCLUDE_PATH
  export PATH="$prefix/bin:$PATH" CUDA_PATH="$prefix" CXX="$prefix/bin/g++"
  export PKG_CONFIG_LIBDIR="$prefix/lib/pkgconfig:$prefix/share/pkgconfig"
}

find_conda() {
  for conda in micromamba "$micromamba" "${HOME:-}/.local/bin/micromamba" mamba conda \
    "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    if [ -x "$(command -v "$conda")" ]; then return 0; fi
  done
  return 1
}

# What is run from there must be nobody else's.
make_conda_home() {
  (umask 077 && mkdir -p "$conda_home") && [ -w "$conda_home" ] &&
    [ -n "$(find "$conda_home" -maxdepth 0 -user "$(id -u)")" ] && return 0
  lack="$conda_home is not yours to write in. XDG_CACHE_HOME names another place"
  return 1
}

create_prefix() {
  say "Fetching the lab's toolchain with $conda, into $prefix (1.7 GB, once)." \
    "If this is interrupted, run the same command again: downloads are kept."
  rm -rf "$prefix"
  environment >"$conda_home/environment.yml" &&
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$conda_home/mamba} \
      "$conda" env create --prefix "$prefix" --file "$conda_home/environment.yml" >&2 </dev/null &&
    touch "$prefix/.complete" && say "It is fetched. There is nothing to activate: ./lab does that itself." && return 0
  lack="$conda could not fetch the toolchain; its own message is above"
  return 1
}

fetch_toolchain() {
  make_conda_home || return 1
  {
    ! have flock || flock 8 2>/dev/null || true
    [ -e "$prefix/.complete" ] || create_prefix
  } 8>>"$conda_home/lock"
}

# From its makers. Ubuntu's desktop has wget and no curl.
micromamba_command() {
  download="curl -fL -o"
  have curl || ! have wget || download="wget -O"
  printf '%s\n' "mkdir -p $conda_home/bin && $download $micromamba \\" \
    "  https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$(platform) &&" \
    "  chmod +x $micromamba"
}

offer_micromamba() {
  [ -t 0 ] || [ -n "$agreed" ] || return 1
  have curl || have wget || return 1
  say "" "The lab can fetch all that it needs (1.7 GB, without root) with micromamba, a small package manager." \
    "This command downloads micromamba, and changes nothing outside that folder:" "" "$(micromamba_command)" ""
  agrees "Run it now?" && make_conda_home || return 1
  # A hotel's network answers with a page of its own.
  sh -c "$(micromamba_command)" >&2 </dev/null && "$micromamba" --version >/dev/null 2>&1 && return 0
  rm -f "$micromamba"
  lack="micromamba could not be downloaded"
  return 1
}
