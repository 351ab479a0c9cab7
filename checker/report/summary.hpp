#pragma once

#include "judge/verdict.hpp"

namespace lab::report {

std::vector<std::string> summary_of(const judge::Run& run);  // A sentence each, with no full stop.

}  // namespace lab::report
