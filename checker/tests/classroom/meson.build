sources += files('school.cpp', 'pretend_grading.cpp')
foreach name : ['term', 'credit', 'sandbox', 'marks', 'assign', 'slurm', 'intake', 'gradebook', 'by_hand', 'lateness', 'returning', 'similarity', 'mutants']
  sources += files(name + '_test.cpp')
  parts += [[name, '--source-file=*/classroom/@0@_test.cpp'.format(name)]]
endforeach
killer = shared_module('killer', 'killer.cpp', dependencies: dl, build_by_default: false)
