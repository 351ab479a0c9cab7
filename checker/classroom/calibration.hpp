// What a lesson's solution and starter make of an assignment's groups of cases.
#pragma once

#include "classroom/examiner.hpp"

namespace lab::classroom {

// `ticket` needs no file. The result has "groups", the names of the lesson's own; "starter", as a
// record has it; and the PTX of both. Throws CannotJudge unless the solution passes every group.
// `known` is what examine() gave for_known_answer(), where that was done without the groups.
nlohmann::json calibrate(Ticket ticket, nlohmann::json known = {});
nlohmann::json calibrate_here(const Assignment::Part& part);  // On the simulator, with no sandbox.

// Of the solution, or of the starter if that is withheld.
Ticket for_known_answer(Ticket ticket, const course::Lesson& lesson);

// Throws UsageError if a share or a hidden group does not fit the lesson's groups.
void require_groups(const Assignment::Part& part, const nlohmann::json& calibration);

}  // namespace lab::classroom
