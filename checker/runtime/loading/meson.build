runtime_sources += files('cubin.cpp', 'modules.cpp', 'registration.cpp')

# For `lab exec`, where the runtime may be loaded too late to stand in for malloc itself. Every
# process gets it, so it brings no libstdc++ with it.
heap_library = shared_module(
  'lab-heap',
  link_whole: host_heap,
  link_args: ['-static-libstdc++', '-static-libgcc', '-Wl,--version-script=' + meson.current_source_dir() / 'heap.map'],
  link_depends: 'heap.map',
  dependencies: threads,
)
