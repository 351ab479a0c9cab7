// Compiled after the learner's file, once for each build.
#include <cstdio>
#include <exception>
#include <harness.hpp>
#include <uses.cuh>

extern "C" void lab_use(LabUse* use, int* where) {
  const auto say = [use](const char* text) {
    std::snprintf(use->text, sizeof use->text, "%s", text ? text : "");
  };
  try {
    switch (use->which) {
      case LabUse::alone: uses::alone(int(use->argument)); break;
      case LabUse::before_an_else: use->returned = uses::before_an_else(use->argument != 0); break;
      case LabUse::launch_before_an_else:
        use->returned = uses::launch_before_an_else(use->argument != 0);
        break;
      case LabUse::beside_variables: say(uses::beside_variables()); break;
      case LabUse::after_a_launch: uses::after_a_launch(use->argument, where); break;
    }
  } catch (const std::exception& error) {
    use->threw = true;
    say(error.what());
  }
  use->left_behind = cudaPeekAtLastError();
}
