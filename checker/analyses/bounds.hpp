#pragma once

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Explains accesses outside any array, and the other ways in which a thread can fault.
class Bounds : public sim::Observer {
 public:
  explicit Bounds(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}
  void on_bad_access(const sim::BadAccess& access) override;
  void on_hazard(const sim::Hazard& hazard) override;

 private:
  Diagnostics& diagnostics_;
  std::optional<Diagnostic> failed_malloc_;  // What it adds to a null pointer's.
  const sim::Op* failed_malloc_op_ = nullptr;
};

}  // namespace lab::analyses
