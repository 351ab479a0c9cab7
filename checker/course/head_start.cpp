#include "course/head_start.hpp"

#include "support/process.hpp"

namespace lab::course {

std::size_t HeadStart::enqueue(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  jobs_.emplace(++added_, std::move(work));
  has_jobs_.notify_one();
  // A class's files are already checked side by side. A worker dies with the thread that made it.
  if (support::is_confined() || grading().may_hand_over() ||
      threads_.size() + 1 >= std::thread::hardware_concurrency())
    return added_;
  threads_.emplace_back([this, &current = grading()](const std::stop_token& stop) {
    adopt(current);
    support::cancel_waits_with(stop);
    while (!stop.stop_requested()) {
      if (do_one(std::nullopt)) continue;
      std::unique_lock idle(mutex_);
      has_jobs_.wait(idle, stop, [&] { return !jobs_.empty(); });
    }
  });
  return added_;
}

// The longest jobs are added last and go first, so that none is left to run alone at the end.
bool HeadStart::do_one(std::optional<std::size_t> wanted) {
  std::unique_lock lock(mutex_);
  if (jobs_.empty()) return false;
  const auto job =
      jobs_.extract(wanted && jobs_.contains(*wanted) ? *wanted : jobs_.rbegin()->first);
  lock.unlock();
  job.mapped()();
  return true;
}

}  // namespace lab::course
