names = ['accuracy', 'advice', 'class', 'copies', 'estimates', 'kernels', 'ladder', 'latency', 'speed', 'stepping']
sources = ['main.cpp', 'corpus/corpus.cpp']
foreach name : names
  sources += name + '.cpp'
endforeach
measure = executable('measure', sources, dependencies: classroom, override_options: 'optimization=0', build_by_default: false)
alias_target('benchmarks', measure)
foreach name : names
  benchmark(name, measure, args: [name, lab], depends: helpers, verbose: true, timeout: 3600)
endforeach
benchmark('pitfalls', sh, args: [files('pitfalls.sh'), nvcc.full_path()], verbose: true, timeout: 600)
