sources += files('exec_test.cpp', 'program_test.cpp', 'project.cpp')
parts += [['exec', '--source-file=*/exec_test.cpp'], ['programs', '--source-file=*/program_test.cpp']]
