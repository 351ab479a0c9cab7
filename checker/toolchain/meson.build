toolchain = declare_dependency(
  link_with: static_library(
    'toolchain',
    'attempts.cpp',
    'cache.cpp',
    'compiler.cpp',
    'diagnostics.cpp',
    'disassembler.cpp',
    'flags.cpp',
    'linking.cpp',
    'mpi.cpp',
    'nvcc.cpp',
    'own_ptx.cpp',
    'program.cpp',
    'ptxas.cpp',
    'search_path.cpp',
    'targets.cpp',
    dependencies: [support, json],
  ),
  dependencies: [support, json],
)

elf_file = static_library('elf_file', 'elf_file.cpp', dependencies: [support, json, libdw])
symbols = executable('lab-symbols', 'symbols_main.cpp', link_with: elf_file, dependencies: [support, json, ptx], override_options: 'optimization=0')

subdir('project')
