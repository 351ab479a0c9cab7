#pragma once

#include <driver_types.h>

#include <map>
#include <optional>
#include <set>
#include <string>

#include "runtime/loading/modules.hpp"
#include "runtime/simulation.hpp"
#include "simulator/image.hpp"

namespace lab::runtime {

// A kernel or a variable, known to the host by the address of its stand-in there.
struct Symbol {
  const Binary* binary = nullptr;
  std::string name;
};

struct Event : Object<Event, cudaEvent_t> {
  Event() : Object() {}

  int device = 0;
  bool timed = true;
  Ticket recorded;
  // If it was last recorded in a capture, the nodes that it stands for.
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> nodes;
};

// What the program has set, until a reset.
struct Settings {
  unsigned flags = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::size_t stack_limit = protocol::card::usual_stack_bytes;
  std::size_t heap_limit = protocol::card::usual_heap_bytes;
  std::map<cudaLimit, std::size_t> limits;  // The others.
  Cards peers;                              // Whose memory its kernels may use.
  std::map<const Symbol*, std::size_t> max_dynamic_shared;
  std::map<const Symbol*, int> shared_carveout;
  std::set<const sim::Program*> launched;  // Some limits are fixed once a kernel relies on them.
};

// One simulated card.
class Device {
 public:
  Device(Simulation& shared, int number);

  sim::Image& image(const Binary& binary);  // It is read when something in it is first needed.
  Stream& default_stream() { return queue.default_stream(ordinal); }
  sim::Region* region_near(const void* pointer) {
    return machine.memory.near(reinterpret_cast<sim::Address>(pointer));
  }

  // To a stream of any card.
  Ticket submit(Stream& stream, Operation operation, std::vector<Span> host_memory = {},
                Cards excludes = {});
  // For a call of the program's. Its other threads first queue what they can.
  void wait(const std::vector<Ticket>& ends);
  void spend(double microseconds);  // On the host, while the card stands idle.
  void reset();

  const int ordinal;
  Simulation& simulation;
  Process& process = simulation.process;
  sim::Machine& machine = simulation.machine;
  Queue& queue = simulation.queue;

  cudaError_t sticky_error = cudaSuccess;
  Settings settings;
  std::size_t bytes_in_use = 0;
  std::size_t heap_bytes = 0;  // That its kernels have from malloc.
  Pool& default_pool = Pool::hold(std::make_shared<Pool>(ordinal));
  Pool* pool = &default_pool;
  Usage graph_memory;

 private:
  void place_variables(const Binary& binary, const sim::Image& loaded);

  std::map<const Binary*, sim::Image> images_;
};

}  // namespace lab::runtime
