cli_sources += files('arguments.cpp', 'assign.cpp', 'author.cpp', 'grade.cpp', 'mark.cpp', 'mutants.cpp', 'summary.cpp')
