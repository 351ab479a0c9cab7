cli_sources += files('arguments.cpp', 'commands.cpp', 'estimated_profile.cpp', 'session.cpp')
