runtime_sources += files('agent.cpp', 'checkpoints.cpp')
