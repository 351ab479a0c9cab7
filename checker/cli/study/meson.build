cli_sources += files(
  'arguments.cpp',
  'background.cpp',
  'course.cpp',
  'diagnosis.cpp',
  'diagnosis_gpu.cpp',
  'diff.cpp',
  'doctor.cpp',
  'hint.cpp',
  'last_verdict.cpp',
  'list.cpp',
  'markdown.cpp',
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

# Without it, pages are shown as they are written. Debian has its extensions in a second package.
cmark = dependency('libcmark-gfm', required: false, include_type: 'system')
markdown = declare_dependency()
if cmark.found() and cpp.check_header('cmark-gfm-extension_api.h', dependencies: cmark)
  markdown = declare_dependency(compile_args: '-DLAB_HAS_CMARK', dependencies: cmark)
  cli_sources += files('markdown_blocks.cpp', 'markdown_inlines.cpp', 'markdown_tree.cpp')
endif

# For editors. The lab itself works without it.
run_command(sh, files('clangd_flags.sh'), meson.project_build_root() / 'clangd', toolkit[1], cpp.cmd_array(), check: false)
