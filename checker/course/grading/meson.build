# Apart, since it holds doctest's implementation, and the project's tests have their own.
case_runner = static_library('case_runner', 'bench.cpp', 'cases.cpp', 'check.cpp', 'grading.cpp', 'lesson_cases.cpp', dependencies: catalog)
