cli_sources = files('bench.cpp', 'check.cpp', 'main.cpp', 'output.cpp', 'run.cpp')
subdir('classroom')
subdir('pictures')
subdir('study')
subdir('tools')

# Only the cases have loops worth optimising, and the rest builds twice as fast without.
common = static_library('common', common_cases, include_directories: lessons_folder, dependencies: judge)
# One by one, so that a new lesson's names cannot clash with another's.
cases = static_library('cases', lesson_cases, include_directories: lessons_folder, dependencies: judge, override_options: 'unity=off')
lab = executable(
  'lab',
  cli_sources,
  link_whole: [cases, common, case_runner, class_checks],
  dependencies: [classroom, cli11, dl],
  export_dynamic: true,  # For the cases of lessons that are kept elsewhere.
  override_options: 'optimization=0',
)
