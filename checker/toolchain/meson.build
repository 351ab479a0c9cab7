toolchain = declare_dependency(
  link_with: static_library(
    'toolchain',
    'cache.cpp',
    'compiler.cpp',
    'diagnostics.cpp',
    'mpi.cpp',
    'nvcc.cpp',
    'program.cpp',
    'ptxas.cpp',
    'search_path.cpp',
    dependencies: [support, json],
  ),
  dependencies: [support, json],
)

elf_file = static_library('elf_file', 'elf_file.cpp', dependencies: [support, json, libdw])
symbols = executable('lab-symbols', 'symbols_main.cpp', link_with: elf_file, dependencies: [support, json], override_options: 'optimization=0')
