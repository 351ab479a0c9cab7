sources += files('debugger_test.cpp', 'editor_test.cpp', 'expressions_test.cpp', 'lesson_test.cpp')
parts += [['debugger', ['--source-file=*/tests/debugger/*', '--source-file-exclude=*/editor_test.cpp']]]
parts += [['editor', '--source-file=*/editor_test.cpp']]
