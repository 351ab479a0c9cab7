cli_sources = files('bench.cpp', 'check.cpp', 'main.cpp', 'output.cpp', 'program.cpp', 'run.cpp')
subdir('classroom')
subdir('pictures')
subdir('study')
subdir('tools')

lab = executable(
  'lab',
  cli_sources,
  link_whole: [course, course_numbers, common_cases, case_runner, class_checks],
  dependencies: [classroom, cli11, dl, markdown],
  export_dynamic: true,  # For the lessons' cases, which it loads.
  override_options: 'optimization=0',
)
