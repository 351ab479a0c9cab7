worker = executable(
  'lab-worker',
  'worker/clocks.cpp',
  'worker/main.cpp',
  'worker/stopwatch.cpp',
  link_args: ['-Wl,--export-dynamic-symbol=clock_gettime,--export-dynamic-symbol=gettimeofday,--export-dynamic-symbol=clock'],
  dependencies: [checker, cuda_headers, json, dl],
)

confiner = executable('lab-confine', 'worker/confine.cpp')

judge = declare_dependency(
  link_with: static_library(
    'judge',
    'card.cpp',
    'channel.cpp',
    'endings.cpp',
    'recording.cpp',
    'reports.cpp',
    'run.cpp',
    'timing.cpp',
    'worker.cpp',
    dependencies: [toolchain, wording],
  ),
  dependencies: [toolchain],
)
