worker = executable(
  'lab-worker',
  'worker/clocks.cpp',
  'worker/main.cpp',
  'worker/stopwatch.cpp',
  link_args: ['-Wl,--export-dynamic-symbol=clock_gettime,--export-dynamic-symbol=gettimeofday,--export-dynamic-symbol=clock'],
  dependencies: [checker, cuda_headers, json, dl],
)

confiner = executable('lab-confine', 'worker/confine.cpp')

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
    'fmt_headers': fmt.get_variable(pkgconfig: 'includedir', default_value: '/usr/include'),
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
