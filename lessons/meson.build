# Lessons and their cases are found, not listed. ./lab notices a new one and looks again.
lessons_folder = include_directories('.')
lessons = []
common_cases = []
joined_cases = []  # In a namespace that is their folder's alone, so they can be compiled together.
single_cases = []
owners = {}
# Latin-1 reads any bytes, however the file was saved.
foreach path : run_command(sh, files('list.sh'), check: true).stdout().strip().split('\n')
  folder = path.split('/')[0]
  number = path.split('-')[0]
  if folder == 'common'
    common_cases += files(path)
  elif not path.endswith('.cpp')
    # A user's lesson may have a stock one's number. The lab then takes the user's.
    lessons += number in lessons ? [] : [number]
  elif owners.get(number, folder) == folder and import('fs').read(path, encoding: 'latin-1').contains('namespace lab::cases::lesson@0@ {'.format(number))
    owners += {number: folder}
    joined_cases += files(path)
  else
    single_cases += files(path)
  endif
endforeach
