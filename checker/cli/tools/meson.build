cli_sources += files('arguments.cpp', 'calibrate.cpp', 'commands.cpp', 'estimated_profile.cpp', 'session.cpp')
