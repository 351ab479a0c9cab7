cli_sources = files('bench.cpp', 'check.cpp', 'main.cpp', 'output.cpp', 'program.cpp', 'run.cpp')
subdir('classroom')
subdir('debug')
subdir('pictures')
subdir('study')
subdir('tools')

commands = static_library('commands', cli_sources, dependencies: [classroom, cli11, debugger, markdown], override_options: 'optimization=0')

# The linker keeps the first copy that it meets of each template, so the optimised parts come first.
lab = executable(
  'lab',
  link_whole: [judge_library, course, course_numbers, common_cases, case_runner, class_checks, commands],
  dependencies: [classroom, debugger, dl, markdown],
  export_dynamic: true,  # For the lessons' cases, which it loads.
)
