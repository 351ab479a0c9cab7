programs = []
foreach name : ['class', 'estimates', 'ladder', 'latency', 'speed']
  program = executable(name, name + '.cpp', dependencies: judge, override_options: 'optimization=0', build_by_default: false)
  programs += program
  benchmark(name, program, args: lab, depends: [runtime, worker, confiner], verbose: true, timeout: 3600)
endforeach
alias_target('benchmarks', programs)
benchmark('pitfalls', sh, args: [files('pitfalls.sh'), nvcc.full_path()], verbose: true, timeout: 600)
