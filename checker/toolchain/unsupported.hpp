#pragma once

#include "protocol/finding.hpp"
#include "support/errors.hpp"

namespace lab::toolchain {

// The program needs something that the simulator lacks, or more than its limits allow.
struct Unsupported : support::CannotJudge {
  explicit Unsupported(protocol::Finding why)
      : support::CannotJudge(why.message), finding(std::move(why)) {}
  Unsupported(const std::string& what, std::vector<protocol::Location> where)
      : Unsupported(
            {"unsupported", "something that the simulator lacks",
             "The simulator does not have " + what + ".",
             "This says nothing against your code. docs/simulator.md lists what is supported.",
             std::move(where)}) {}
  protocol::Finding finding;
};

}  // namespace lab::toolchain
