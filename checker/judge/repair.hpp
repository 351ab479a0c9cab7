// What lesson.toml says of a lesson's starter, beyond how it first fails.
#pragma once

#include "judge/lesson.hpp"

namespace lab::judge {

struct Repair {
  bool can_be_blank = true;                 // `blank`: the task is to write a kernel.
  std::vector<std::string> later_findings;  // Words from the titles that a half-mended one gives.
};

Repair repair_of(const Lesson& lesson);

}  // namespace lab::judge
