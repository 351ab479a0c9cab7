# Without it, commands cannot be edited or recalled.
readline = dependency('readline', required: false, include_type: 'system')

debugger = declare_dependency(
  link_with: static_library(
    'debugger',
    'breakpoints.cpp',
    'commands.cpp',
    'dap/adapter.cpp',
    'dap/inspection.cpp',
    'dap/stops.cpp',
    'dap/stream.cpp',
    'looking.cpp',
    'moving.cpp',
    'narrator.cpp',
    'prompt.cpp',
    'session.cpp',
    'session_back.cpp',
    'target.cpp',
    'terminal.cpp',
    'timeline.cpp',
    cpp_args: readline.found() ? ['-DLAB_HAS_READLINE'] : [],
    dependencies: [report, readline],
    override_options: 'optimization=0',
  ),
  dependencies: report,
)
