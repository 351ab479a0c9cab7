cli_sources += files('arguments.cpp', 'assign.cpp', 'author.cpp', 'grade.cpp', 'mutants.cpp')
