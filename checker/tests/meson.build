test_support = declare_dependency(
  link_with: static_library('test_support', 'support.cpp', dependencies: catalog, build_by_default: false),
  dependencies: catalog,
)

# A name, and the arguments that pick its cases. The slow ones come first, so that they start first.
parts = [
  ['planted', '--source-file=*/planted_test.cpp'],
  ['mistakes', '--test-case=each mistake from the wild*'],
  ['run', ['--source-file=*/run_test.cpp', '--test-case-exclude=each mistake from the wild*']],
  ['starters', '--test-case=each starter fails*'],
  ['lessons', ['--source-file=*/lessons_test.cpp', '--test-case-exclude=each starter fails*']],
  ['challenge answers', '--test-case=each challenge*'],
  ['right answers', '--test-case=right answers*'],
  ['wrong answers', '--test-case=wrong answers*'],
  ['dishonest answers', '--test-case=dishonest answers*'],
  ['broken answers', '--test-case=code that crashes*'],
]
sources = ['main.cpp', 'answers_test.cpp', 'gpu_test.cpp', 'lessons_test.cpp', 'planted_test.cpp']
sources += ['run_test.cpp', 'forms.cpp', 'matrix_forms.cpp', 'pretend_machine.cpp', 'random_kernels.cpp']
foreach name : ['course', 'accuracy', 'advice', 'profile', 'estimate', 'docs', 'bench', 'fidelity', 'files', 'tools', 'command', 'launcher', 'install', 'timing', 'reader', 'memory', 'causes', 'idioms', 'counters', 'numbers', 'authoring', 'toolchain']
  sources += name + '_test.cpp'
  parts += [[name, '--source-file=*/@0@_test.cpp'.format(name)]]
endforeach
subdir('classroom')
subdir('debugger')
subdir('devices')
subdir('kernels')
subdir('pictures')
subdir('projects')
subdir('study')
sources += ['released_test.cpp', '../benchmarks/corpus/corpus.cpp']
parts += [['released', '--source-file=*/released_test.cpp']]
parts += [['starters on a GPU', '--test-case=*each starter still*']]
parts += [['on a GPU', ['--source-file=*/gpu_test.cpp', '--test-case-exclude=*each starter still*']]]

tests = executable('tests', sources, dependencies: [test_support, toml, classroom, analyses, timing], link_with: [course_numbers, elf_file], link_depends: killer, override_options: 'optimization=0', build_by_default: false)
foreach part : parts
  test(part[0], tests, args: part[1], depends: [lab, helpers], suite: 'project', timeout: 1800)
endforeach
