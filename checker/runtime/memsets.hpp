#pragma once

#include "analyses/diagnostics.hpp"

namespace lab::runtime {

protocol::Diagnostic swapped_memset(int value, std::size_t bytes, const sim::HostStack& where);

// Finds a cudaMemset that was given the value of an element, though it sets bytes.
class Memsets : public sim::Observer {
 public:
  explicit Memsets(analyses::Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void on_access(const sim::Access& access) override;
  void on_transfer(const sim::Transfer& transfer) override;

 private:
  void on_fill(const sim::Transfer& fill, int value);
  void report(protocol::Id id, const sim::Region& region, const sim::HostStack& where, int value,
              ptx::Type read_as = {});

  analyses::Diagnostics& diagnostics_;
  bool has_suspect_ = false;
};

}  // namespace lab::runtime
