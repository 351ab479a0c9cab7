#pragma once

#include <optional>
#include <string>

#include "course/catalog/lesson.hpp"
#include "support/process.hpp"

namespace lab::cli {

// Checks the learner's file in a process of its own, so that keys work meanwhile. Destroying it
// cancels the check, and waits until its compiler, workers and folders are gone.
class BackgroundCheck {
 public:
  struct Outcome {
    judge::ExitStatus status;
    std::string text;  // The verdict's rows, with lines not yet broken to a width.
    bool offers_hints = false;
  };

  BackgroundCheck(const course::Lesson& lesson, bool no_gpu, bool colour);
  BackgroundCheck(const BackgroundCheck&) = delete;
  BackgroundCheck& operator=(const BackgroundCheck&) = delete;
  ~BackgroundCheck();

  int descriptor() const { return pipe_.get(); }  // Readable when there is news.
  std::optional<Outcome> outcome();               // Never waits.

 private:
  pid_t id_ = -1;
  support::Descriptor pipe_;
  std::string received_;
};

}  // namespace lab::cli
