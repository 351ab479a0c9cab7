#pragma once

#include "analyses/diagnostics.hpp"
#include "runtime/work.hpp"

namespace lab::runtime {

// Finds rows from cudaMallocPitch that are written with no gaps and copied by the pitch, or the
// other way round. Either alone is right code: the padding is the program's to use.
class Pitches : public sim::Observer {
 public:
  explicit Pitches(analyses::Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void on_access(const sim::Access& access) override;
  void on_launch_end(const sim::Launch& launch) override;
  void on_transfer(const sim::Transfer& transfer) override;
  void check(const Copy& copy, const sim::HostStack& where);

 private:
  void report(protocol::Id id, const sim::Region& region, std::size_t end,
              std::vector<protocol::Site> sites);

  analyses::Diagnostics& diagnostics_;
  std::vector<const sim::Region*> stored_to_;  // By the launch in progress.
};

}  // namespace lab::runtime
