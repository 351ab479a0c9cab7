#pragma once

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/device.hpp"
#include "runtime/host_threads.hpp"
#include "runtime/request.hpp"

namespace lab::runtime {

// Host memory that cudaHostRegister has pinned.
struct Registration {
  std::size_t bytes;
  int device;
};

// What the runtime knows of the program: its code, its threads, its own memory and its devices.
class Process {
 public:
  static Process& get();

  int device_count() const { return std::clamp(int(request_->options.devices), 1, most_cards); }
  Device& device(int ordinal) { return devices_[ordinal]; }
  Device& device() { return devices_[current_device()]; }
  static int& current_device();  // The calling thread's.
  Simulation& simulation() { return simulation_; }

  Request& request() { return *request_; }
  void begin(Request::Subject subject, protocol::Options options);
  void finish_request();  // Reports what could not be known before its end.

  // Reports a mistake at the diagnostic's first site, once for each place.
  void diagnose(const protocol::Diagnostic& diagnostic);
  void take_turn(HostThreads::Step step);  // It lets other threads in, if there are any.
  bool blocks_at_launches() const;
  bool is_registered(const void* start, std::size_t bytes = 1) const;  // Any of them.
  void unregister(const void* start);

  std::recursive_mutex mutex;  // Over all of the runtime.
  analyses::Diagnostics diagnostics;
  std::list<Binary> binaries;
  std::map<const void*, Symbol> symbols;
  std::map<const void*, Registration> registered;

 private:
  Process();
  bool threads_may_signal();

  std::unique_ptr<Request> request_ = std::make_unique<Request>();
  Simulation simulation_{*this};
  std::deque<Device> devices_;  // As many as a request can ask for.
  HostThreads threads_{mutex};
  pthread_key_t thread_end_{};
  std::optional<bool> code_may_signal_;
};

}  // namespace lab::runtime
