sources += files('learner.cpp', 'terminal.cpp')
foreach name : ['loop', 'progress', 'pages', 'doctor', 'challenges', 'blank', 'machine']
  sources += files(name + '_test.cpp')
  parts += [[name, '--source-file=*/study/@0@_test.cpp'.format(name)]]
endforeach
