#pragma once

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// The `extern __shared__` array by whose name an access is made, if its code shows just one.
const std::string* alias_of(const sim::Program& program, const sim::Op& access);

// Finds a value that is written by one such name, replaced by another, and then read by the first.
class SharedAliases : public sim::Observer {
 public:
  explicit SharedAliases(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}
  void on_block_start(const sim::Block& block) override;
  void on_access(const sim::Access& access) override;

 private:
  Diagnostics& diagnostics_;
};

}  // namespace lab::analyses
