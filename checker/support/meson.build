support = declare_dependency(
  link_with: static_library(
    'support',
    'files.cpp',
    'footprint.cpp',
    'includes.cpp',
    'process.cpp',
    'server.cpp',
    'temporary.cpp',
    'text.cpp',
    dependencies: [checker, fmt, iconv, threads],
  ),
  dependencies: [checker, fmt, threads],
)
