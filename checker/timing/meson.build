timing = declare_dependency(
  link_with: static_library('timing', 'estimate.cpp', 'occupancy.cpp', dependencies: simulator),
  dependencies: simulator,
)
