# Part of ./lab: installs the packages that the machine's own toolchain lacks.
# shellcheck shell=sh disable=SC2034,SC2086,SC2154

apt_install() {
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $1 >&2
}

# Ubuntu 22.04 has no toml++, and the rest is of no use without it.
apt_has_all() {
  refusal=$(LC_ALL=C apt-get install --simulate $apt_packages 2>&1) && return 0
  say "apt-get cannot supply the rest: $(printf '%s\n' "$refusal" | sed -n '/^E: /{s///p;q;}')"
  return 1
}

install_packages() {
  have apt-get || return 1
  sudo=
  ! have mpicxx || mpi_packages=
  if [ "$(id -u)" != 0 ]; then
    have sudo && { [ -t 0 ] || [ -n "$agreed" ]; } || return 1
    # Until its first update, apt knows of no package.
    ! apt-cache policy 2>/dev/null | grep -q 'release .*o=' || apt_has_all || return 1
    say "The lab needs these packages:" "    $apt_packages $optional_packages" ${mpi_packages:+"One lesson also uses: $mpi_packages"}
    agrees "Install them with sudo apt-get?" || return 1
    sudo=sudo
  fi
  say "Installing what is missing with apt-get."
  $sudo dpkg --configure -a >&2 || true # An interrupted run leaves packages half set up.
  $sudo apt-get update >&2 || true      # One stale source need not stop the rest.
  apt_has_all && apt_install "$apt_packages" || return 1
  [ -z "$mpi_packages" ] || apt_install "$mpi_packages" || say "Going on without MPI, which only one lesson uses."
  apt_install "$optional_packages" || say "Going on without what only laying out pages and grading a class need."
}
