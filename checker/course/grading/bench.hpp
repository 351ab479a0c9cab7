// Times an answer, the solution and a peer over a sweep of sizes.
#pragma once

#include "course/grading/check.hpp"
#include "judge/sweep.hpp"

namespace lab::course {

struct BenchOptions : CheckOptions {
  bool with_starter = false;  // Its answers are not checked.
  std::size_t samples = 41;
  std::size_t smallest = 0;  // The range of n.
  std::size_t largest = SIZE_MAX;
  std::function<void(const std::string&)> announce = [](const std::string&) {};  // Of each step.
};

// What a lesson's `bench` suite works from, through Grading::shared<Bench*>().
struct Bench {
  struct Entry {
    judge::Sweep::Role role;
    std::optional<toolchain::Program> program;
    std::string why_absent = {};
    bool is_wrong = false;
  };

  const BenchOptions& options;
  judge::Sweep& sweep;
  std::vector<Entry> entries;
};

judge::Sweep bench(const Lesson& lesson, const BenchOptions& options);

}  // namespace lab::course
