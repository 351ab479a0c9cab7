// What the commands for a class tell the instructor.
#pragma once

#include "classroom/results.hpp"

namespace lab::cli {

void print_list(const std::string& heading, const std::vector<std::string>& lines);  // If any.
void print_questions(const std::vector<std::string>& questions);
void print_edits(const classroom::Notices& notices);
void print_changes(const std::vector<classroom::Change>& changes, const std::string& heading);
void print_gradebook(const classroom::Results& results, const classroom::Ledger& ledger);

}  // namespace lab::cli
