// The past is kept as sleeping forks of the process. To visit a moment, the last one before it
// forks again, and that copy runs forwards. A copy never leaves its launch, so no host code runs
// twice, and all that it prints is dropped.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "protocol/debug.hpp"

namespace lab::runtime {

class Checkpoints {
 public:
  using Time = protocol::debug::Time;

  bool is_copy() const { return own_socket_ >= 0; }
  bool is_due(Time time) const { return !is_copy() && time >= next_at_; }
  // Returns false at once, and later true in each copy that is made from it.
  bool take(Time time, bool starts_launch, std::size_t memory_bytes);

  // In the original. A reply is that of the copy, and is empty if there is none.
  std::string rewind(const protocol::debug::Rewind& order);
  bool has_copy() const { return visited_ != nullptr; }
  std::string ask_copy(const std::string& request) const;
  void end_copy();

  // In a copy. The request is empty if the copy has been made anew, and must say where it is.
  std::string receive() const;
  void send(const std::string& reply) const;

 private:
  struct Checkpoint {
    Time time;
    pid_t process;
    int socket;
    Time launch;
  };

  void make_room(Time launch, std::size_t memory_bytes);
  template <class Unwanted>
  void drop_if(Unwanted unwanted);
  void sleep_until_wanted() const;

  std::vector<Checkpoint> kept_;
  Time next_at_ = 0;
  Time interval_ = 0;
  const Checkpoint* visited_ = nullptr;
  std::optional<Time> held_at_;  // A copy of it has become a checkpoint too.
  int own_socket_ = -1;
};

}  // namespace lab::runtime
