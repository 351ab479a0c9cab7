// Work that a check will probably come to, done meanwhile on the other cores.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace lab::course {

// A job must leave the verdict alone. What is not finished when this ends is cancelled.
class HeadStart {
 public:
  template <class Job>
  auto add(Job job) {
    const auto task = std::make_shared<std::packaged_task<decltype(job())()>>(std::move(job));
    enqueue([task] { (*task)(); });
    return task->get_future();
  }

  // Does other jobs meanwhile.
  template <class T>
  T wait_for(std::future<T>& result) {
    while (result.wait_for(std::chrono::seconds(0)) != std::future_status::ready && do_one()) {
    }
    return result.get();
  }

 private:
  void enqueue(std::function<void()> job);
  bool do_one();

  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::deque<std::function<void()>> jobs_;
  std::vector<std::jthread> threads_;  // Last, so that they end first.
};

}  // namespace lab::course
