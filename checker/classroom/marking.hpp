// Grades what a ledger has not yet graded, on this machine's cores and cards.
#pragma once

#include "classroom/ledger.hpp"

namespace lab::classroom {

using ShowProgress = std::function<void(std::size_t done, std::size_t all)>;

// Every `count`th job, from number `index`.
struct Slice {
  std::size_t index = 0;
  std::size_t count = 1;
};

unsigned count_cores();
void seal_solutions(const Ledger& ledger);  // Before marking, once for all machines.
// Proves the sandbox, and these cards, on code whose verdict is known, or throws CannotJudge. Then
// it calibrates each lesson, once.
void rehearse(const Ledger& ledger, const std::string& device, const std::string& card);
void mark(const Ledger& ledger, Slice slice, unsigned cores, const ShowProgress& show);
void mark_one(const Ledger& ledger, const Job& job, const std::string& device,
              const std::string& card);

}  // namespace lab::classroom
