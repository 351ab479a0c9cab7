# Lessons and their cases are found, not listed. ./lab notices a new one and looks again.
lessons_folder = include_directories('.')
lessons = []
common_cases = []
lesson_cases = []
foreach path : run_command(sh, files('list.sh'), check: true).stdout().strip().split('\n')
  if path.startswith('common/')
    common_cases += files(path)
  elif path.endswith('.cpp')
    lesson_cases += files(path)
  else
    lessons += path.split('-')[0]
  endif
endforeach
