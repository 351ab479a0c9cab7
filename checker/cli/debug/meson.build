cli_sources += files('arguments.cpp', 'subjects.cpp')
