subdir('catalog')
subdir('grading')

# What needs no judge, so that the tests can link it.
# With interposition, which position-independent code allows, none of these small functions is inlined.
course_numbers = static_library('course_numbers', 'mixes.cpp', 'real.cpp', 'scalar.cpp', cpp_args: ['-ffp-contract=off', '-fno-semantic-interposition'], override_options: 'optimization=3', dependencies: [checker, fmt, json])

# Linked whole, since lessons' cases call it. References must round as they are written.
course = static_library(
  'course',
  'answers.cpp',
  'benchmark.cpp',
  'budgets.cpp',
  'causes.cpp',
  'comparison.cpp',
  'contest.cpp',
  'described_trial.cpp',
  'description.cpp',
  'findings.cpp',
  'frame.cpp',
  'inputs.cpp',
  'large.cpp',
  'overlap.cpp',
  'plan.cpp',
  'samples.cpp',
  'shapes.cpp',
  'size.cpp',
  'speed.cpp',
  'technique.cpp',
  'trial.cpp',
  'variants.cpp',
  'workload.cpp',
  cpp_args: ['-ffp-contract=off', '-fno-semantic-interposition'],
  override_options: 'unity_size=8',
  dependencies: catalog,
)

common_cases = static_library('common_cases', common_sources, include_directories: lessons_folder, dependencies: catalog)

# The lab compiles a lesson's cases when it first needs them. This is for warnings and the linter,
# and is why each stock lesson has a namespace of its own.
if stock_sources.length() > 0
  alias_target(
    'cases',
    static_library('stock_cases', stock_sources, include_directories: lessons_folder, dependencies: catalog, override_options: 'optimization=0', build_by_default: false),
  )
endif
