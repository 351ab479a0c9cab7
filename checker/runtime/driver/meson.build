runtime_sources += files('entry_points.cpp', 'tensor_maps.cpp')

# It refuses by name whatever the runtime's stand-in, which it is loaded with, does not define.
driver = shared_library(
  'cuda',
  custom_target(
    input: ['list_stubs.sh', 'entry_points.cpp', 'tensor_maps.cpp'],
    output: 'driver_stubs.cpp',
    command: [sh, '@INPUT@', toolkit[1] / 'cuda.h'],
    capture: true,
  ),
  soversion: '1',
  link_args: ['-Wl,--no-as-needed', real_runtime],  # So a program of the driver alone loads it too.
  override_options: [generated_source, 'b_lundef=false', 'optimization=0'],
)
