worker = executable(
  'lab-worker',
  'worker/clocks.cpp',
  'worker/main.cpp',
  'worker/stopwatch.cpp',
  link_args: ['-Wl,--export-dynamic-symbol=clock_gettime,--export-dynamic-symbol=gettimeofday,--export-dynamic-symbol=clock'],
  dependencies: [checker, cuda_headers, json, dl],
)

confiner = executable('lab-confine', 'worker/confine.cpp')

# A lesson's cases are compiled later, and must see the headers that the lab is built with, whatever
# other versions the machine has. Only the compiler knows which those are.
headers = ['doctest/doctest.h', 'fmt/format.h', 'nlohmann/json.hpp', 'toml++/toml.h']
depfile = meson.current_build_dir() / 'libraries.d'
if not cpp.compiles(
  '#include <@0@>'.format('>\n#include <'.join(headers)),
  args: ['-std=c++20', '-M', '-MP', '-MF', depfile],
  dependencies: [doctest, fmt, json, toml],
  name: 'the libraries\' headers',
)
  error('the headers of doctest, fmt, nlohmann_json and toml++ cannot all be read')
endif
library_headers = []
rules = run_command('cat', depfile, check: true).stdout()
foreach line : rules.replace('\\ ', ' ').replace('\\#', '#').replace('$$', '$').split('\n')
  foreach header : headers
    if line.endswith('/@0@:'.format(header))
      library_headers += 'R"path(@0@)path"'.format(import('fs').parent(line))
    endif
  endforeach
endforeach

configure_file(
  input: 'config.hpp.in',
  output: 'config.hpp',
  configuration: {
    'version': meson.project_version(),
    'root': meson.project_source_root(),
    'build': meson.project_build_root(),
    'cache': meson.project_build_root() / 'cache',
    'worker': worker.full_path(),
    'simulator': runtime.full_path(),
    'real_runtime': real_runtime,
    'nvcc': nvcc.full_path(),
    'confiner': confiner.full_path(),
    'cxx': find_program(cpp.cmd_array()[-1], 'c++').full_path(),
    'generated': meson.project_build_root() / 'checker',
    'library_headers': ', '.join(library_headers),
    'nm': nm.full_path(),
    'addr2line': addr2line.full_path(),
    'cuda_version': cuda_version,
  },
)

judge = declare_dependency(
  link_with: static_library(
    'judge',
    'blank.cpp',
    'cache.cpp',
    'card.cpp',
    'channel.cpp',
    'compiler.cpp',
    'diagnostics.cpp',
    'endings.cpp',
    'footprint.cpp',
    'grading.cpp',
    'hints.cpp',
    'lesson.cpp',
    'lesson_id.cpp',
    'mpi.cpp',
    'nvcc.cpp',
    'outline.cpp',
    'process.cpp',
    'program.cpp',
    'recording.cpp',
    'reference.cpp',
    'reports.cpp',
    'run.cpp',
    'settings.cpp',
    'temporary.cpp',
    'text.cpp',
    'timing.cpp',
    'worker.cpp',
    dependencies: [checker, doctest, fmt, iconv, json, toml, threads],
  ),
  dependencies: [checker, doctest, fmt, json, threads],
)

# Apart, since it holds doctest's implementation, and the project's tests have their own.
case_runner = static_library('case_runner', 'bench.cpp', 'cases.cpp', 'check.cpp', 'lesson_cases.cpp', dependencies: judge)
