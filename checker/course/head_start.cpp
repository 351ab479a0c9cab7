#include "course/head_start.hpp"

#include "course/grading/grading.hpp"
#include "support/process.hpp"

namespace lab::course {

void HeadStart::enqueue(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(job));
  has_jobs_.notify_one();
  // A class's files are already checked side by side.
  if (support::is_confined() || threads_.size() + 1 >= std::thread::hardware_concurrency()) return;
  threads_.emplace_back([this, &current = grading()](const std::stop_token& stop) {
    adopt(current);
    support::cancel_waits_with(stop);
    while (!stop.stop_requested()) {
      if (do_one()) continue;
      std::unique_lock idle(mutex_);
      has_jobs_.wait(idle, stop, [&] { return !jobs_.empty(); });
    }
  });
}

bool HeadStart::do_one() {
  std::unique_lock lock(mutex_);
  if (jobs_.empty()) return false;
  const std::function<void()> job = std::move(jobs_.front());
  jobs_.pop_front();
  lock.unlock();
  job();
  return true;
}

}  // namespace lab::course
