# The toolchain that ./lab builds where the machine has none of its own.
name: kernel-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=13.0 # The other CUDA packages follow it.
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cccl
  - cuda-nvtx-dev
  - cuda-profiler-api
  - cuda-nvdisasm
  - gxx=14
  # The C library that g++ compiles against. Unpinned, it follows the machine's, and a new one
  # clashes with CUDA's headers. This is the oldest that CUDA 13 supports.
  - sysroot_linux-64=2.28
  - binutils=2
  - openmpi=5
  - meson=1.12
  - ninja=1.13
  - pkg-config=0.29
  - doctest=2.5
  - fmt=12
  - cli11=2.7
  - nlohmann_json=3.12
  - tomlplusplus=3.3
  - zstd=1.5
  - lz4-c=1.10
  - elfutils=0.194
  - zlib=1 # libdw.pc requires these two.
  - liblzma-devel=5
  - cmark-gfm=0.29
  - readline=8
  - libarchive=3.8
  - bubblewrap=0.11
