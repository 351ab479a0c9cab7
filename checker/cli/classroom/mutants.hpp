// What `verify --mutants` prints.
#pragma once

#include <map>

#include "classroom/mutant_grading.hpp"

namespace lab::cli {

using MutantCounts = std::map<classroom::MutantResult::Outcome, std::size_t>;

// Lists those that survive or cannot be judged, and adds to `total`.
judge::ExitStatus verify_mutants(const course::Lesson& lesson, unsigned jobs, MutantCounts& total);
std::string summary_of(MutantCounts counts);  // "12 mutants: 11 caught, 1 survived"

}  // namespace lab::cli
