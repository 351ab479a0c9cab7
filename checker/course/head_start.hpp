// Work that a check will probably come to, done meanwhile on the other cores.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "course/grading/grading.hpp"

namespace lab::course {

// A job must leave the verdict alone. What is not finished when this ends is cancelled.
class HeadStart {
 public:
  template <class T>
  struct Job {
    std::future<T> result;
    std::size_t number = 0;
  };

  template <class Work>
  auto add(Work work) {
    using T = decltype(work());
    const auto task = std::make_shared<std::packaged_task<T()>>(std::move(work));
    return Job<T>{task->get_future(), enqueue([task] { (*task)(); })};
  }

  // Does that job, or others while another core has it.
  template <class T>
  T wait_for(Job<T>& job) try {
    adopt(grading());
    while (job.result.wait_for(std::chrono::seconds(0)) != std::future_status::ready &&
           do_one(job.number)) {
    }
    disown();
    return job.result.get();
  } catch (const FailedAside& failure) {
    fail(failure.row, failure.finding);
  }

 private:
  std::size_t enqueue(std::function<void()> work);
  bool do_one(std::optional<std::size_t> wanted);

  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::size_t added_ = 0;
  std::map<std::size_t, std::function<void()>> jobs_;
  std::vector<std::jthread> threads_;  // Last, so that they end first.
};

}  // namespace lab::course
