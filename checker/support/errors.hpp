#pragma once

#include <stdexcept>

namespace lab::support {

// The command names something that is not there.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The lab itself cannot go on. This is never held against the learner.
struct CannotJudge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace lab::support
