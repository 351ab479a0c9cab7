checker = declare_dependency(include_directories: '.')

# The lane loops run about twice as fast with AVX2. Fused multiply-adds would change results.
# Newer Mesons check every index, which keeps the loops from being vectorised.
lane_flags = ['-ffp-contract=off', '-frounding-math', '-U_GLIBCXX_ASSERTIONS']
if not get_option('portable') and host_machine.cpu_family() == 'x86_64'
  probe = cpp.run('int main() { return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma")); }', name: 'AVX2')
  if probe.compiled() and probe.returncode() == 0
    lane_flags += ['-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mpopcnt']
  endif
endif

# A unity file names a generated source by another path, so Ninja would see a change one build late.
generated_source = 'unity=off'

subdir('protocol')
subdir('ptx')
subdir('simulator')
subdir('analyses')
subdir('timing')
subdir('runtime')
subdir('judge')
subdir('course')
subdir('report')
subdir('classroom')
subdir('cli')

# They hold answers, so the students' copy of an assignment lacks them.
if import('fs').is_dir('tests')
  subdir('tests')
  subdir('benchmarks')
endif
