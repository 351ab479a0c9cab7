sources += files('school.cpp')
foreach name : ['sandbox', 'marks', 'assign', 'slurm', 'intake', 'gradebook', 'mutants']
  sources += files(name + '_test.cpp')
  parts += [[name, '--source-file=*/classroom/@0@_test.cpp'.format(name)]]
endforeach
