// What waits in a stream, as plain data. operations.cpp carries it out.
#pragma once

#include <driver_types.h>

#include <bitset>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "protocol/launch.hpp"
#include "simulator/launch.hpp"

namespace lab::runtime {

inline constexpr int most_cards = 8;
using Cards = std::bitset<most_cards>;

struct Span {
  const sim::Region* region;
  std::size_t offset;
  std::size_t bytes;
  auto operator<=>(const Span&) const = default;
};

struct Shape {
  std::size_t width;  // In bytes.
  std::size_t height = 1;

  std::size_t bytes() const { return width * height; }
  std::size_t extent(std::size_t pitch) const { return pitch * (height - 1) + width; }
};

// One end of a copy. Without a region, it is the host's ordinary memory.
struct End {
  sim::Region* region = nullptr;
  std::size_t offset = 0;
  std::byte* data = nullptr;
  std::size_t pitch = 0;
  bool registered = false;
  std::size_t safe_bytes = SIZE_MAX;  // A copy that overruns the host's memory stops here.

  bool pageable() const { return !region && !registered; }
  bool on_device() const { return region && region->kind != sim::Region::pinned; }
  bool hidden_from_host() const { return region && !region->host_can_read(); }
  bool gone() const { return region && region->freed; }
};

struct Copy {
  End to;
  End from;
  Shape shape;
  std::shared_ptr<std::vector<std::byte>> staged = {};  // The source, if it was read in the call.

  void stage();
  bool is_between_cards() const;
};

struct Fill {
  End to;
  Shape shape;
  int value;
  unsigned element_bytes = 1;  // A graph's memset may have wider ones.
};

struct HostFunction {
  cudaHostFn_t function;
  void* data;
};

// Unlike a host function, it is called even after a fault.
struct StreamCallback {
  void (*function)(cudaStream_t, cudaError_t, void*);
  cudaStream_t stream;
  void* data;
};

struct Allocate {
  const sim::Region* region;
};
struct Free {
  sim::Region* region;
};
// The record of an event, the wait for one, or where a graph's work parts or meets.
struct Marker {
  std::shared_ptr<void> keeps = {};  // Alive until then.
};

using Operation =
    std::variant<Marker, sim::Launch, Copy, Fill, HostFunction, StreamCallback, Allocate, Free>;

// For each stream, how far its work is known to have got: one more than a Work::serial.
using Progress = std::vector<std::uint64_t>;
void merge(Progress& into, const Progress& other);
bool covers(const Progress& progress, const Progress& other);

struct Work;
using Ticket = std::shared_ptr<Work>;

// What the work of one launch of a graph shares.
struct GraphLaunch {
  sim::HostStack launched_at;
  std::set<const sim::Region*> allocates = {};
  std::vector<std::weak_ptr<Work>> with_host_memory = {};
};

inline constexpr const char* graph_launch_label = "its graph is launched here";

// An operation, and its place in the queue.
struct Work {
  Operation operation;
  std::vector<Span> host_memory = {};  // The pinned and managed memory that it may use.
  sim::HostStack queued_from = {};     // For a graph's node, where it was added or captured.
  int device = 0;
  Cards excludes = {};  // All work of these cards comes before it or after it.
  std::vector<Ticket> after = {};
  std::shared_ptr<const GraphLaunch> graph = {};
  bool captured = false;

  Cards peers = {};              // Its device's, when it was queued.
  std::thread::id thread = {};   // That queued it.
  Ticket upload_in_flight = {};  // One that had returned when this was queued, but not arrived.
  std::uint64_t serial = 0;
  std::size_t stream = 0;
  Progress progress = {};  // When this has finished.
  bool started = false;
  double queued_at = 0;
  double started_at = 0;
  double finished_at = 0;

  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(operation);
  }
  bool is_within(const Progress& known) const {
    return stream < known.size() && known[stream] > serial;
  }
  bool follows(const Work& other) const { return other.is_within(progress); }
  std::string name() const;  // "a copy"
  protocol::Event::Engine engine() const;
  bool pageable() const;      // It copies to or from host memory that is not pinned.
  const void* place() const;  // The same for all that one line of the program queues.
};

}  // namespace lab::runtime
