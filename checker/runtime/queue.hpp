#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "simulator/memory.hpp"

namespace lab::runtime {

struct Span {
  const sim::Region* region;
  std::size_t offset;
  std::size_t bytes;
  auto operator<=>(const Span&) const = default;
};

// For each stream, how far its work is known to have got: one more than a Work::serial.
using Progress = std::vector<std::uint64_t>;

// A kernel, a copy or a marker, waiting its turn.
struct Work {
  static constexpr std::string_view kernel_prefix = "the kernel ";  // Of a launch's name.

  // A card does one thing at a time on each.
  enum Engine : std::uint8_t { none, upload, compute, download };
  static constexpr std::array engine_names{"none", "upload", "compute", "download"};

  std::function<double()> run;         // Returns how long it took, in µs. Empty once it has run.
  std::string name = {};               // "a copy"
  std::vector<Span> host_memory = {};  // The pinned and managed memory that it may use.
  Engine engine = none;
  bool pageable = false;  // It copies to or from host memory that is not pinned.
  sim::HostStack queued_from = {};

  std::vector<std::shared_ptr<Work>> after = {};
  std::uint64_t serial = 0;
  std::size_t stream = 0;
  Progress progress = {};  // When this has finished.
  double bytes = 0;        // Of device memory that it moved.
  double queued_at = 0;
  double started_at = 0;
  double finished_at = 0;

  bool done() const { return !run; }
  bool follows(const Work& other) const {
    return other.stream < progress.size() && progress[other.stream] > other.serial;
  }
  const void* place() const;  // The same for all that one line of the program queues.
};
using Ticket = std::shared_ptr<Work>;

struct Stream {
  bool blocking = true;  // It takes turns with the default stream.
  bool destroyed = false;
  int priority = 0;
  std::size_t index = 0;
  Ticket last;
};

// Holds work back until something waits for it, and then runs only what was waited for, the newest
// first. A program that forgets to wait therefore goes wrong every time, not once in a while.
class Queue {
 public:
  Stream& default_stream() { return default_; }
  Stream& create_stream(bool blocking);
  Stream* find(const void* handle);
  void destroy_streams();

  Ticket push(Stream& stream, Work work, Ticket also_after = nullptr);
  void wait(const Ticket& ticket);
  void wait(Stream& stream);
  void wait_for_all();
  bool poll(const Ticket& ticket);  // Asking often enough moves the work on.
  bool poll(Stream& stream);

  const std::deque<Ticket>& pending() const { return pending_; }
  std::vector<Ticket> heads() const;  // The first unfinished work of each stream.
  const Ticket& running() const { return running_; }
  std::uint64_t pushed() const { return pushed_; }

  double now() const { return host_clock_; }
  void advance(double microseconds) { host_clock_ += microseconds; }

  // Run work as a card would instead: whatever can start soonest, and one at a time on an engine.
  bool in_time_order = false;

  // Called around each spell of work.
  std::function<void()> on_start;
  std::function<void()> on_stop;

 private:
  std::vector<Ticket> ahead_of(const Stream& stream) const;
  double earliest_start(const Work& work) const;
  void run(const Ticket& work);
  void run_newest_first(const Ticket& ticket);
  void run_soonest_first(const Ticket& ticket);

  Stream default_;
  std::deque<Stream> streams_;
  std::deque<Ticket> pending_;
  Ticket running_;
  std::uint64_t pushed_ = 0;
  Progress waited_for_;
  double host_clock_ = 0;
  std::array<double, Work::engine_names.size()> engines_free_at_{};
  double staging_free_at_ = 0;  // The host passes on pageable memory itself, one way at a time.
  unsigned polls_ = 0;
};

}  // namespace lab::runtime
