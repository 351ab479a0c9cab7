#pragma once

#include <map>
#include <set>
#include <span>

#include "analyses/diagnostics.hpp"
#include "runtime/queue.hpp"

namespace lab::runtime {

// Finds the host using pinned or managed memory that queued work has yet to read or write.
//
// Such pages are closed to the host while the work waits. The first read and the first write of
// each page are noted and let through; they are a finding only if the work then uses those bytes.
class HostRaces : public sim::Observer {
 public:
  struct Touch {
    bool writes;
    std::uint64_t before;  // The work queued before this had not been waited for.
    sim::HostStack where;
    std::thread::id thread = std::this_thread::get_id();
  };
  using Touches = std::multimap<sim::Address, Touch>;

  HostRaces(const Queue& queue, sim::Memory& memory, analyses::Diagnostics& diagnostics)
      : queue_(queue), memory_(memory), diagnostics_(diagnostics) {}

  // The host's memory that a kernel can be seen to reach from these bytes.
  std::vector<Span> reachable_from(std::span<const std::byte> arguments);
  void close(const std::vector<Span>& spans);
  void device_starts();
  void device_stops();
  bool on_fault(sim::Address address, const sim::HostStack& where);  // False if it is a real one.
  // Runs host code while the device works, and returns its touches of these spans.
  Touches watch(const HostFunction& function, const std::vector<Span>& spans);

  void start(const Ticket& work) { work_ = work; }
  void on_access(const sim::Access& access) override;
  void on_transfer(const sim::Transfer& transfer) override;

 private:
  protocol::Advice advice_for(const Touch& touch) const;
  void check(const sim::Region& region, std::size_t offset, std::size_t bytes, sim::Op::Kind kind);

  const Queue& queue_;
  sim::Memory& memory_;
  analyses::Diagnostics& diagnostics_;
  Ticket work_;
  std::set<const sim::Region*> closed_;
  std::set<sim::Address> readable_pages_;
  Touches touches_;
};

}  // namespace lab::runtime
