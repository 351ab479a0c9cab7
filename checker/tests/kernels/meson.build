sources += files('diagnostics_test.cpp', 'execution_test.cpp', 'model_test.cpp', 'oracle.cpp', 'simulation.cpp')
parts += [['kernels', '--source-file=*/kernels/*']]
