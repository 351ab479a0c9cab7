// How a call of the runtime fails.
#pragma once

#include <driver_types.h>

#include "protocol/diagnostic.hpp"
#include "simulator/memory.hpp"

namespace lab::runtime {

using protocol::Id;

// Thrown by a call that the real runtime would refuse. protocol/diagnostics/refusals.inc has the
// words.
struct Refusal {
  cudaError_t code;
  Id why;
  std::map<std::string, std::string> arguments = {};
  const sim::Region* about = nullptr;
  std::vector<protocol::Site> sites = {};  // Besides the call's own.
  protocol::Advice advice = protocol::Advice::usual;
};

// Thrown for an error that is no finding: it is no mistake, or follows from one that was reported.
struct ErrorCode {
  cudaError_t code;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw Refusal{cudaErrorInvalidValue, Id::bad_parameter, {{"what", otherwise}}};
}

}  // namespace lab::runtime
