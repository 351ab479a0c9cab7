// The people in a gradebook, each joined with a submission.
#pragma once

#include "classroom/gradebook/layout.hpp"

namespace lab::classroom {

// By their rows. Throws UsageError if no submission has one.
std::map<std::size_t, Enrolled> roster_in(const Sheet& sheet, const Layout& layout,
                                          const Students& students);

bool is_named_as(const Enrolled& row, const Student& student);  // In a Moodle download.
bool is_excused(const std::string& cell);
// Whether a worksheet's Status may say something of lateness that the lab cannot read.
bool is_unread_status(const std::string& status);

}  // namespace lab::classroom
