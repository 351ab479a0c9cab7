# The page's scripts are joined in this order.
page_parts = files(
  'page/page.html',
  'page/page.css',
  'page/figure.css',
  'page/dom.js',
  'page/figure.js',
  'page/steps.js',
  'page/verdict.js',
  'page/source.js',
  'page/race.js',
  'page/lanes.js',
  'page/cells.js',
  'page/warp.js',
  'page/flow.js',
  'page/stepper.js',
  'page/timeline.js',
  'page/gather.js',
  'page/ladder.js',
  'page/bench.js',
  'page/main.js',
)
page_template = custom_target(
  input: ['page/embed.sh', page_parts],
  output: 'page_template.cpp',
  command: [sh, '@INPUT@'],
  capture: true,
)

report = declare_dependency(
  link_with: static_library(
    'report',
    'bench.cpp',
    'blocks_section.cpp',
    'json.cpp',
    'layout.cpp',
    'page.cpp',
    'source_section.cpp',
    'summary.cpp',
    'terminal.cpp',
    'timeline_section.cpp',
    'trace.cpp',
    link_with: static_library('page_template', page_template, override_options: generated_source),
    dependencies: judge,
    override_options: 'optimization=0',
  ),
  dependencies: judge,
)
