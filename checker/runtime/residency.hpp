#pragma once

#include "analyses/diagnostics.hpp"
#include "runtime/placement.hpp"
#include "runtime/queue.hpp"

namespace lab::runtime {

// Finds work that uses memory which is not there: on another card, or a graph's at the wrong time.
class Residency : public sim::Observer {
 public:
  using PeersOf = std::function<Cards(int device)>;

  Residency(const Queue& queue, analyses::Diagnostics& diagnostics, PeersOf peers_of)
      : queue_(queue), diagnostics_(diagnostics), peers_of_(std::move(peers_of)) {}

  void start(const Ticket& work) { work_ = work; }
  void on_access(const sim::Access& access) override;
  void on_hazard(const sim::Hazard& hazard) override;
  void on_transfer(const sim::Transfer& transfer) override;

 private:
  void check_exists(const sim::Region& region, sim::Op::Kind kind, const sim::Access* access);
  void check_reach(const sim::Access& access, const Placement& placement);
  void check_set(const sim::Access& access, Placement& placement);

  const Queue& queue_;
  analyses::Diagnostics& diagnostics_;
  PeersOf peers_of_;
  Ticket work_;
};

}  // namespace lab::runtime
