// What the commands for a class tell the instructor.
#pragma once

#include "classroom/results.hpp"

namespace lab::cli {

void print_list(const std::string& heading, const std::vector<std::string>& lines);  // If any.
void print_questions(const std::vector<std::string>& questions);
void print_edits(const classroom::Notices& notices);
// Those that no command has yet shown. Returns whether there were any.
bool print_changes(const classroom::Results& results, classroom::Ledger& ledger);
void print_gradebook(const classroom::Results& results, const classroom::Ledger& ledger);

}  // namespace lab::cli
