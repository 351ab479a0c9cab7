project(
  'kernel-lab',
  'cpp',
  # Raise it with each release: that is how a class's marks tell an upgrade from an edited lesson.
  version: '0.2.0',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20',
    'warning_level=3',
    'optimization=1',
    'debug=false',
    # Most of a file's compile time goes on fmt's and JSON's templates, which files built together share.
    # So a name in an anonymous namespace must be unique within its library.
    'unity=on',
    'unity_size=24',
  ],
)

cpp = meson.get_compiler('cpp')
if not cpp.compiles('#include <bit>\n#include <ranges>\nauto x = std::bit_cast<float>(1);', args: '-std=c++20', name: 'C++20')
  error('the C++ compiler is too old: g++ 11 or newer is needed')
endif
sh = find_program('sh')
nm = find_program('nm')

# Meson never runs nvcc on a lesson: the judge does, so a broken lesson blocks no other.
# The second is only a fallback. As `dirs`, it would come before the path.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc')
toolkit = run_command(sh, files('checker/tools/find_toolkit.sh'), nvcc, check: false)
if toolkit.returncode() != 0
  error(toolkit.stderr().strip())
endif
toolkit = toolkit.stdout().strip().split('\n')
cuda_version = toolkit[0]
cuda_major = cuda_version.split('.')[0]
cuda_headers = declare_dependency(compile_args: toolkit[1] == '/usr/include' ? [] : ['-isystem', toolkit[1]])
real_runtime = toolkit[2]

# Not every packager ships a pkg-config file, so a header that the compiler finds is enough.
foreach library : [
  ['doctest', 'doctest', 'doctest/doctest.h', '2.4.8'],
  ['cli11', 'CLI11', 'CLI/CLI.hpp', '2.1.2'],
  ['json', 'nlohmann_json', 'nlohmann/json.hpp', '3.10.5'],
  ['toml', 'tomlplusplus', 'toml++/toml.h', '3.3.0'],
]
  found = dependency(library[1], method: 'pkg-config', required: false, include_type: 'system')
  if not found.found()
    cpp.has_header(library[2], required: true)
    found = declare_dependency()
  elif found.version().version_compare('<' + library[3])
    error('@0@ @1@ is too old: @2@ or newer is needed'.format(library[1], found.version(), library[3]))
  endif
  set_variable(library[0], found)
endforeach
fmt = dependency('fmt', version: '>=8.1.1', include_type: 'system')
zstd = dependency('libzstd', include_type: 'system')
lz4 = dependency('liblz4', include_type: 'system')
libdw = dependency('libdw', required: false, include_type: 'system')
if not libdw.found()
  error('libdw is missing. Debian\'s package is libdw-dev, and conda-forge\'s is elfutils')
endif
libelf = dependency('libelf', include_type: 'system')  # It comes with libdw.
iconv = dependency('iconv')  # In the C library, unless the toolchain brings its own.
threads = dependency('threads')
dl = cpp.find_library('dl', required: false)

subdir('lessons')
subdir('checker')

# What ./lab builds. Older Mesons put the tests and benchmarks in the default target.
alias_target('product', lab, helpers)

foreach lesson : lessons
  test(
    'lesson' + lesson,
    lab,
    args: ['check', lesson, '--meson'],
    depends: helpers,
    workdir: meson.project_source_root(),
    suite: 'lessons',
    verbose: true,
    is_parallel: false,  # A timing must have the card to itself.
    timeout: 1800,  # The judge's own limits come first.
  )
endforeach

# What is installed is the source, since each learner's copy is built for their own toolchain.
if import('fs').is_dir('solutions')
  share = get_option('datadir') / 'kernel-lab'
  install_data('lab', 'meson.build', 'meson_options.txt', 'environment.yml', 'README.md', '.clangd', '.gitignore', install_dir: share)
  foreach folder : ['checker', 'docs', 'lessons', 'solutions']
    install_subdir(folder, install_dir: share)
  endforeach
  install_symlink('kernel-lab', pointing_to: get_option('prefix') / share / 'checker/tools/kernel-lab', install_dir: get_option('bindir'))
endif

# A bare `meson test` is for the learner; ./lab test runs the project's own.
add_test_setup('learner', exclude_suites: 'project', is_default: true)
add_test_setup('maintainer')
