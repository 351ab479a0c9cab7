#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <span>

#include "runtime/work.hpp"

namespace lab::runtime {

struct Capture;

struct Stream {
  int device = 0;
  bool blocking = true;  // It takes turns with its card's default stream.
  bool is_default = false;
  bool destroyed = false;
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> attributes;
  std::size_t index = 0;
  Ticket last;
  std::vector<Stream*> branches;  // For the nodes of its graphs that may run side by side.
  // While it is being captured, and the nodes that its next one will depend on.
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> frontier;
};

class Executor {
 public:
  virtual ~Executor() = default;
  virtual double execute(const Ticket& work) = 0;  // Returns how long it took, in µs.
  // Around each spell of work.
  virtual void resume() = 0;
  virtual void pause() = 0;
};

// Holds work back until something waits for it, and then runs only what was waited for, the newest
// first. A program that forgets to wait therefore goes wrong every time, not once in a while.
class Queue {
 public:
  explicit Queue(Executor& executor) : executor_(executor) { default_stream(0); }

  Stream& default_stream(int device);
  Stream& create_stream(int device, bool blocking);
  Stream* find(const void* handle);
  void destroy_streams(int device);
  bool is_in_default_stream(const Work& work) const { return streams_[work.stream].is_default; }
  bool spans_cards() const { return spans_cards_; }  // Any but the first has had work.

  Ticket push(Stream& stream, Work work);
  // What a wait for a stream is a wait for, and one for a device or for all.
  std::vector<Ticket> ends_of(const Stream& stream) const;
  std::vector<Ticket> ends(std::optional<int> device = {}) const;

  void wait(const Ticket& ticket);
  void wait(std::span<const Ticket> ends);
  // A copy from pageable memory runs, but the host knows only that it has begun.
  void wait_until_staged(const Ticket& upload);
  bool poll(const Ticket& ticket);  // Asking often enough moves the work on.

  // These threads will not learn what others wait for. The rest, but for the caller, know it all.
  void isolate(std::span<const std::thread::id> threads);
  void end_isolation() { views_.clear(); }
  bool has_isolated_threads() const { return !views_.empty(); }
  bool is_known_to_isolated_threads(const Work& work) const;

  const std::deque<Ticket>& pending() const { return pending_; }
  std::vector<Ticket> heads() const;  // The first unfinished work of each stream.
  const Ticket& running() const { return running_; }
  std::uint64_t pushed() const { return pushed_; }

  double now() const { return host_clock_; }
  void advance(double microseconds) { host_clock_ += microseconds; }

  // Run work as a card would instead: whatever can start soonest, and one at a time on an engine.
  bool in_time_order = false;

 private:
  struct Card {
    Stream* default_stream = nullptr;
    Ticket last_upload;     // Each waits for the one before, so no other can be in flight.
    Ticket last_exclusive;  // Of the work that excludes this card.
    std::array<double, protocol::Event::download + 1> engines_free_at{};
  };

  std::vector<Ticket> ahead_of(const Stream& stream) const;
  double earliest_start(const Work& work) const;
  void finish(const Ticket& ticket);
  void run(const Ticket& work);
  void run_newest_first(const Ticket& ticket);
  void run_soonest_first(const Ticket& ticket);
  void learn(const Progress& progress);

  Executor& executor_;
  std::array<Card, most_cards> cards_;
  bool spans_cards_ = false;
  std::deque<Stream> streams_;
  std::deque<Ticket> pending_;
  Ticket running_;
  std::uint64_t pushed_ = 0;
  Progress waited_for_;
  std::map<std::thread::id, Progress> views_;  // In place of that, for isolated threads.
  double host_clock_ = 0;
  double staging_free_at_ = 0;  // The host passes on pageable memory itself, one way at a time.
  unsigned polls_ = 0;
};

}  // namespace lab::runtime
