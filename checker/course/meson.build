subdir('catalog')
subdir('grading')

# References must round as they are written. Interposition would keep their small functions from being inlined.
reference_flags = ['-ffp-contract=off', '-fno-semantic-interposition']

# What needs no judge, so that the tests can link it.
course_numbers = static_library('course_numbers', 'mixes.cpp', 'real.cpp', 'scalar.cpp', cpp_args: reference_flags, override_options: 'optimization=3', dependencies: [checker, fmt, json])

# Linked whole, since lessons' cases call it.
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
  'gap.cpp',
  'head_start.cpp',
  'inputs.cpp',
  'large.cpp',
  'overlap.cpp',
  'plan.cpp',
  'repeats.cpp',
  'samples.cpp',
  'shapes.cpp',
  'size.cpp',
  'speed.cpp',
  'technique.cpp',
  'timed_calls.cpp',
  'trial.cpp',
  'variants.cpp',
  'workload.cpp',
  cpp_args: reference_flags,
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
