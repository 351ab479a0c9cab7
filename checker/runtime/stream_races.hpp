#pragma once

#include "analyses/diagnostics.hpp"
#include "runtime/queue.hpp"

namespace lab::runtime {

// The cudaMallocAsync that made the buffer, or the graph's node that last did.
Ticket& allocation_of(const sim::Region& region);

struct Footprint;

// Finds work in two streams that reaches the same bytes, one to change them, in no fixed order;
// and work that may come before its buffer's allocation, or before an upload has arrived.
class StreamRaces : public sim::Observer {
 public:
  StreamRaces(const Queue& queue, analyses::Diagnostics& diagnostics)
      : queue_(queue), diagnostics_(diagnostics) {}

  void start(const Ticket& work);
  void on_access(const sim::Access& access) override;
  void on_transfer(const sim::Transfer& transfer) override;
  void on_host_function(const Span& span, bool writes, const sim::HostStack& where);

 private:
  struct Touch {
    Span span;
    sim::Op::Kind kind;
    const sim::Access* access = nullptr;
    const sim::HostStack* in_function = nullptr;
  };

  void compare(const Touch& touch, const Footprint& other);
  void touch(const Touch& touch);
  void report(protocol::Id id, const Touch& touch, const Work& other, sim::Op::Kind other_kind);

  const Queue& queue_;
  analyses::Diagnostics& diagnostics_;
  Ticket work_;
  std::vector<Ticket> heads_;  // The first unfinished work of each stream.
  bool recording_ = false;     // Other work, queued or still to come, might have run first.
  bool checking_ = false;
  Progress recorded_;
  Progress signalled_;  // The work of other cards whose flags this has read.
};

}  // namespace lab::runtime
