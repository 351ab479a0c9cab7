#pragma once

#include <string>

#include "judge/verdict.hpp"

namespace lab::report {

struct Style {
  bool colour = false;
  std::size_t width = 96;
  bool whole_paths = false;  // For a project, whose files may share a name.
};

std::string to_text(const judge::Verdict& verdict, const Style& style);
std::string to_feedback(const judge::Verdict& verdict, const Style& style);  // With no next step.
// For `run`: each finding as it is made, and the last word.
std::string to_text(const protocol::Finding& finding, const Style& style);
std::string closing_text(const judge::Run& run, const Style& style);

}  // namespace lab::report
