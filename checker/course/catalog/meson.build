catalog = declare_dependency(
  link_with: static_library(
    'catalog',
    'blank.cpp',
    'hints.cpp',
    'lesson.cpp',
    'lesson_id.cpp',
    'outline.cpp',
    'reference.cpp',
    'settings.cpp',
    'syllabus.cpp',
    dependencies: [judge, toml],
  ),
  dependencies: [judge, doctest],
)
