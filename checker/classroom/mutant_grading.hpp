// Grades a lesson's mutants on the simulator, each in a process of its own.
#pragma once

#include <span>

#include "classroom/mutation.hpp"
#include "course/catalog/lesson.hpp"

namespace lab::classroom {

inline constexpr const char* mutant_command = "grade-mutant";

struct MutantResult {
  enum Outcome : std::uint8_t { caught, survived, not_compiled, not_judged };
  Outcome outcome = not_judged;
  std::string why = {};  // It was not judged.
};

// One result for each. Throws CannotJudge if the solution itself fails when it is graded this way.
std::vector<MutantResult> grade_mutants(const course::Lesson& lesson,
                                        std::span<const Mutant> mutants, unsigned jobs);
// The other end of that, in the mutant's folder.
int grade_mutant_here(const std::filesystem::path& lesson_folder);

}  // namespace lab::classroom
