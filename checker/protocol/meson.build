wording = declare_dependency(
  link_with: static_library('wording', 'wording.cpp', dependencies: [checker, fmt]),
  dependencies: checker,
)
