runtime_sources += files('modules.cpp', 'registration.cpp')
