ptx_sources = files(
  'body.cpp',
  'fatbin.cpp',
  'lexer.cpp',
  'link.cpp',
  'module.cpp',
  'names.cpp',
  'sass.cpp',
  'types.cpp',
  'variable.cpp',
)
ptx = declare_dependency(
  link_with: static_library('ptx', ptx_sources, dependencies: [checker, zstd, lz4]),
  dependencies: checker,
)
