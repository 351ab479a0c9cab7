wording = declare_dependency(
  link_with: static_library('wording', 'profile.cpp', 'wording.cpp', dependencies: [checker, fmt]),
  dependencies: checker,
)
