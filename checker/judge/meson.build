worker = executable(
  'lab-worker',
  'worker/clocks.cpp',
  'worker/main.cpp',
  'worker/stopwatch.cpp',
  # The runtime is loaded too late to stand in for malloc itself.
  link_whole: host_heap,
  link_args: [
    '-Wl,--export-dynamic-symbol=clock_gettime,--export-dynamic-symbol=gettimeofday,--export-dynamic-symbol=clock',
    '-Wl,--export-dynamic-symbol=labWatchHeap,--export-dynamic-symbol=labIgnoreAllocations,--export-dynamic-symbol=labFindHeapBlock',
  ],
  dependencies: [checker, cuda_headers, json, dl, threads],
)

confiner = executable('lab-confine', 'worker/confine.cpp')

judge_library = static_library(
  'judge',
  'array_names.cpp',
  'card.cpp',
  'card_file.cpp',
  'channel.cpp',
  'collector.cpp',
  'debuggee.cpp',
  'endings.cpp',
  'exec.cpp',
  'memset_notes.cpp',
  'profiling.cpp',
  'recording.cpp',
  'reports.cpp',
  'run.cpp',
  'timing.cpp',
  'worker.cpp',
  dependencies: [toolchain, wording],
)
judge = declare_dependency(link_with: judge_library, dependencies: toolchain)
