cli_sources = files('bench.cpp', 'check.cpp', 'main.cpp', 'output.cpp', 'run.cpp')
subdir('classroom')
subdir('pictures')
subdir('study')
subdir('tools')

# Only the cases have loops worth optimising, and the rest builds twice as fast without.
cases = []
foreach group : [['common', common_cases, 'on'], ['joined_cases', joined_cases, 'on'], ['single_cases', single_cases, 'off']]
  if group[1].length() > 0
    cases += static_library(group[0], group[1], include_directories: lessons_folder, dependencies: judge, override_options: 'unity=' + group[2])
  endif
endforeach
lab = executable(
  'lab',
  cli_sources,
  link_whole: [cases, case_runner, class_checks],
  dependencies: [classroom, cli11, dl],
  export_dynamic: true,  # For the cases of lessons that are kept elsewhere.
  override_options: 'optimization=0',
)
