#pragma once

#include <memory>
#include <string>

#include "course/grading/grading.hpp"

namespace lab::course {

// The doctest cases of one shared library. A null pointer stands for those built into the lab.
struct CaseLibrary;
std::shared_ptr<const CaseLibrary> load_case_library(const std::filesystem::path& file,
                                                     const std::string& lesson);
bool has_suite(const CaseLibrary* library, const std::string& name);

// Runs the cases of one suite, until one fails. Throws whatever a case threw.
void run_suite(const CaseLibrary* library, const std::string& name, Grading& current);
// Likewise those of answers and faults that stand in the file itself, not in one that it includes.
void run_written_in(const CaseLibrary& library, const std::filesystem::path& file,
                    Grading& current);

}  // namespace lab::course
