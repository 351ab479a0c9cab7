cli_sources += files(
  'arguments.cpp',
  'background.cpp',
  'course.cpp',
  'diagnosis.cpp',
  'diagnosis_gpu.cpp',
  'diff.cpp',
  'doctor.cpp',
  'hint.cpp',
  'list.cpp',
  'markdown.cpp',
  'markdown_spans.cpp',
  'pages.cpp',
  'progress.cpp',
  'reset.cpp',
  'reworded.cpp',
  'saves.cpp',
  'screen.cpp',
  'storage.cpp',
  'suggestions.cpp',
  'typeset.cpp',
  'view.cpp',
  'watch.cpp',
)

# For editors. The lab itself works without it.
run_command(sh, files('clangd_flags.sh'), meson.project_build_root() / 'clangd', toolkit[1], cpp.cmd_array(), check: false)
