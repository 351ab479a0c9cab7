# What the lab needs, by Debian's names.
# shellcheck shell=sh disable=SC2034
apt_packages="g++ binutils meson ninja-build pkg-config doctest-dev libfmt-dev libcli11-dev
    nlohmann-json3-dev libtomlplusplus-dev libzstd-dev liblz4-dev libdw-dev"
mpi_packages="libopenmpi-dev openmpi-bin" # For one lesson, which can be skipped.
# To lay out pages; to edit the debugger's commands; and for zips and grading a class.
optional_packages="libcmark-gfm-dev libcmark-gfm-extensions-dev libreadline-dev libarchive-dev bubblewrap"
