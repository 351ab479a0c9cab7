// similar.csv, the page that sets its pairs side by side, and the folders for other detectors.
#pragma once

#include "classroom/people.hpp"

namespace lab::classroom::similarity {

// Returns the number of pairs. No mark depends on them.
std::size_t write_report(const Assignment& assignment, const Ledger& ledger);

}  // namespace lab::classroom::similarity
