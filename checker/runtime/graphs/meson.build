runtime_sources += files(
  'api_adding.cpp',
  'api_capture.cpp',
  'api_executables.cpp',
  'api_graphs.cpp',
  'api_nodes.cpp',
  'api_updates.cpp',
  'capture.cpp',
  'executable.cpp',
  'graph.cpp',
  'host_lifetime.cpp',
  'nodes.cpp',
  'update.cpp',
)
