soname = 'libcudart.so.' + cuda_major

error_texts = custom_target(
  output: 'error_texts.inc',
  command: [executable('list_errors', 'list_errors.cpp', dependencies: dl), real_runtime],
  capture: true,
)
stubs = custom_target(
  input: 'list_stubs.sh',
  output: 'stubs.cpp',
  command: [sh, '@INPUT@', nm, real_runtime],
  capture: true,
)
configure_file(input: 'exports.map.in', output: 'exports.map', configuration: {'soname': soname})

host_heap = static_library('host_heap', 'host_heap.cpp', cpp_args: '-fno-builtin', dependencies: [checker, threads])

runtime_sources = []
subdir('debugging')
subdir('driver')
subdir('graphs')
subdir('loading')

# The name, the soname and the symbol version are those of the real runtime, whose place it takes.
runtime = shared_library(
  'cudart',
  'allocation.cpp',
  'api.cpp',
  'api_callbacks.cpp',
  'api_copy.cpp',
  'api_device.cpp',
  'api_events.cpp',
  'api_hints.cpp',
  'api_kernels.cpp',
  'api_launch.cpp',
  'api_limits.cpp',
  'api_memory.cpp',
  'api_peers.cpp',
  'api_pools.cpp',
  'api_streams.cpp',
  'control.cpp',
  'copies.cpp',
  'device.cpp',
  'forecast.cpp',
  'guard.cpp',
  'host_bounds.cpp',
  'host_races.cpp',
  'host_reads.cpp',
  'host_stack.cpp',
  'host_threads.cpp',
  'kernel.cpp',
  'launch_summary.cpp',
  'launches.cpp',
  'listing.cpp',
  'memsets.cpp',
  'nvtx.cpp',
  'operations.cpp',
  'patterns.cpp',
  'per_thread.cpp',
  'pitches.cpp',
  'process.cpp',
  'program_end.cpp',
  'program_file.cpp',
  'queue.cpp',
  'recorder.cpp',
  'reporter.cpp',
  'request.cpp',
  'residency.cpp',
  'simulation.cpp',
  'stream_races.cpp',
  'unready_timings.cpp',
  'whole_program.cpp',
  'work.cpp',
  runtime_sources,
  error_texts,
  link_whole: [
    host_heap,
    static_library('stubs', stubs, dependencies: checker, override_options: generated_source),  # Apart: they ignore the headers.
  ],
  soversion: cuda_major,
  link_depends: meson.current_build_dir() / 'exports.map',
  link_args: [
    '-Wl,--version-script=' + meson.current_build_dir() / 'exports.map',
    '-Wl,--wrap=__cxa_atexit',
  ],
  dependencies: [analyses, inspector, timing, cuda_headers, dl, json, threads],
)
