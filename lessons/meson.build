# Lessons and their cases are found, not listed. ./lab notices a new one and looks again.
lessons_folder = include_directories('.')
lessons = []
common_sources = []
stock_sources = []
stock = import('fs').read('stock.txt').split('\n')
foreach path : run_command(sh, files('list.sh'), check: true).stdout().strip().split('\n')
  folder = path.split('/')[0]
  number = path.split('-')[0]
  if folder == 'common'
    common_sources += files(path)
  elif not path.endswith('.cpp')
    # A user's lesson may have a stock one's number. The lab then takes the user's.
    lessons += number in lessons ? [] : [number]
  elif folder in stock
    stock_sources += files(path)
  endif
endforeach
