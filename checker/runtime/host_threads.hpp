#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace lab::runtime {

// Makes the program's threads take turns at the runtime, in an order that is unkind and does not
// depend on luck. A turn is given only when every other thread is blocked or in line, and a wait
// for the device goes after every other call. So work that two threads could queue side by side is
// in the queue together, whereas a thread that waits for another's word, by any means, never is.
class HostThreads {
 public:
  enum Step : std::uint8_t { call, wait, exit };  // In the order in which they are served.

  explicit HostThreads(std::recursive_mutex& mutex) : mutex_(mutex) {}
  static void start_own(std::function<void()> job);  // A thread that is not the program's.

  // The mutex must be held just once, and is given up meanwhile.
  void take_turn(Step step);
  std::vector<std::thread::id> in_line() const;
  // Whether a thread has ever kept the others waiting too long, as one does that polls a flag.
  bool saw_polling() const { return saw_polling_; }

 private:
  struct Waiter {
    Step step;
    std::uint64_t last_turn;
    pid_t number;
    std::thread::id thread;
    std::condition_variable_any* is_next;
    bool is_parked = false;  // On that, so there is no need to look at it.
    unsigned overtaken = 0;
  };

  const Waiter& next() const;
  void lose_patience();

  std::recursive_mutex& mutex_;
  std::list<Waiter> line_;
  std::uint64_t turns_ = 0;
  int patience_ = 2000;  // In long ticks, for the whole program. One turn may use half of it.
  bool saw_polling_ = false;
};

}  // namespace lab::runtime
