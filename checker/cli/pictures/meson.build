cli_sources += files('arguments.cpp', 'code.cpp', 'ladder.cpp', 'places.cpp', 'recorded_check.cpp', 'show.cpp', 'trace.cpp')
