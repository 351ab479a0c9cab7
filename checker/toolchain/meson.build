toolchain = declare_dependency(
  link_with: static_library(
    'toolchain',
    'cache.cpp',
    'compiler.cpp',
    'diagnostics.cpp',
    'elf_file.cpp',
    'mpi.cpp',
    'nvcc.cpp',
    'program.cpp',
    'ptxas.cpp',
    'search_path.cpp',
    dependencies: [support, json, libdw],
  ),
  dependencies: [support, json],
)
