wrapper = executable('lab-wrapper', 'arguments.cpp', 'wrapper_main.cpp', dependencies: toolchain, override_options: 'optimization=0')

# Every process loads it, so it brings no libstdc++ with it.
loader_hook = shared_module(
  'lab-hook',
  'loader_hook.cpp',
  gnu_symbol_visibility: 'inlineshidden',
  link_args: ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL'],
  dependencies: checker,
)
