# Without it, all but zips still work.
libarchive = dependency('libarchive', required: false, include_type: 'system')

classroom = declare_dependency(
  link_with: static_library(
    'classroom',
    'archive.cpp',
    'assignment.cpp',
    'bundle.cpp',
    'bwrap.cpp',
    'download.cpp',
    'gradebook.cpp',
    'ledger.cpp',
    'marks.cpp',
    'mutation.cpp',
    'names.cpp',
    'pages.cpp',
    'results.cpp',
    'sandbox.cpp',
    'scaffold.cpp',
    'slurm.cpp',
    'table.cpp',
    'templates.cpp',
    'tokens.cpp',
    cpp_args: libarchive.found() ? ['-DLAB_HAS_LIBARCHIVE'] : [],
    dependencies: [catalog, report, toml, libarchive],
    override_options: 'optimization=0',
  ),
  dependencies: [catalog, report],
)

# Apart, since they need the case runner, which the project's tests cannot link.
class_checks = static_library(
  'class_checks',
  'examiner.cpp',
  'gradescope.cpp',
  'handout.cpp',
  'marking.cpp',
  'mutant_grading.cpp',
  dependencies: [catalog, report, toml],
  override_options: 'optimization=0',
)
