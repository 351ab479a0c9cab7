checker = declare_dependency(include_directories: '.')

# The lane loops run about twice as fast with AVX2, and faster again with AVX-512. Fused multiply-adds
# would change results. Newer Mesons check every index, which keeps the loops from being vectorised.
lane_flags = ['-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-U_GLIBCXX_ASSERTIONS']
if not get_option('portable') and host_machine.cpu_family() == 'x86_64'
  foreach features : [['avx2', 'fma', 'bmi', 'bmi2', 'popcnt'], ['avx512f', 'avx512bw', 'avx512dq', 'avx512vl']]
    probe = cpp.run('int main() { return !(__builtin_cpu_supports("@0@")); }'.format('") && __builtin_cpu_supports("'.join(features)), name: features[0])
    foreach feature : probe.compiled() and probe.returncode() == 0 ? features : []
      lane_flags += '-m' + feature
    endforeach
  endforeach
  lane_flags += '-mprefer-vector-width=512'
endif

# A unity file names a generated source by another path, so Ninja would see a change one build late.
generated_source = 'unity=off'

subdir('protocol')
subdir('ptx')
subdir('simulator')
subdir('analyses')
subdir('inspector')
subdir('timing')
subdir('runtime')
subdir('support')
subdir('toolchain')
subdir('judge')
subdir('course')
subdir('report')
subdir('debugger')
subdir('classroom')
subdir('cli')

# A lesson's cases are compiled later, and must see the headers that the lab is built with, whatever
# other versions the machine has. Only the compiler knows which those are.
headers = ['doctest/doctest.h', 'fmt/format.h', 'nlohmann/json.hpp', 'toml++/toml.h']
depfile = meson.current_build_dir() / 'libraries.d'
if not cpp.compiles(
  '#include <@0@>'.format('>\n#include <'.join(headers)),
  args: ['-std=c++20', '-M', '-MP', '-MF', depfile],
  dependencies: [doctest, fmt, json, toml],
  name: 'the libraries\' headers',
)
  error('the headers of doctest, fmt, nlohmann_json and toml++ cannot all be read')
endif
library_headers = []
rules = run_command('cat', depfile, check: true).stdout()
foreach line : rules.replace('\\ ', ' ').replace('\\#', '#').replace('$$', '$').split('\n')
  foreach header : headers
    if line.endswith('/@0@:'.format(header))
      library_headers += 'R"path(@0@)path"'.format(import('fs').parent(line))
    endif
  endforeach
endforeach

configure_file(
  input: 'config.hpp.in',
  output: 'config.hpp',
  configuration: {
    'version': meson.project_version(),
    'root': meson.project_source_root(),
    'build': meson.project_build_root(),
    'cache': meson.project_build_root() / 'cache',
    'worker': worker.full_path(),
    'simulator': runtime.full_path(),
    'driver': meson.current_build_dir() / 'runtime/driver/libcuda.so.1',
    'heap_library': heap_library.full_path(),
    'loader_hook': loader_hook.full_path(),
    'wrapper': wrapper.full_path(),
    'real_runtime': real_runtime,
    'nvcc': nvcc.full_path(),
    'confiner': confiner.full_path(),
    'symbols': symbols.full_path(),
    'cxx': find_program(cpp.cmd_array()[-1], 'c++').full_path(),
    'generated': meson.project_build_root() / 'checker',
    'library_headers': ', '.join(library_headers),
    'cuda_version': cuda_version,
  },
)

# All that the lab starts or loads. Were a test to depend on the libraries themselves, Meson would
# put them on its LD_LIBRARY_PATH, where they would take the place of a real card's.
helpers = custom_target(
  input: [runtime, driver, worker, symbols, confiner, wrapper, loader_hook, heap_library],
  output: 'helpers.stamp',
  command: ['touch', '@OUTPUT@'],
)

# They hold answers, so the students' copy of an assignment lacks them.
if import('fs').is_dir('tests')
  subdir('tests')
  subdir('benchmarks')
endif
