// Listens to a lesson's check, and picks the call that is most worth a look.
#pragma once

#include "cli/pictures/commands.hpp"
#include "course/grading/check.hpp"
#include "report/scene.hpp"

namespace lab::cli {

using report::RecordedCall;
using CallTest = std::function<bool(const judge::Call&)>;

struct RecordedCheck {
  judge::Verdict verdict;  // Unfinished, if the check was cut short.
  std::vector<RecordedCall> calls;

  const protocol::Finding* first_mistake() const;  // Null if it has none.
  // Of the most useful, one that shows the first finding, if any does. Null if there was no
  // call. Throws UsageError if a size is asked for that no call had.
  const RecordedCall* pick(std::optional<std::uint64_t> size,
                           const std::function<int(const judge::Call&)>& usefulness) const;
  std::string why_no_block(const judge::RecordOptions& record) const;  // Of those asked for.
};

// While it lives, nvcc builds with -G. An optimised build merges lines, moves them and unrolls
// loops.
class Unoptimised {
 public:
  Unoptimised();
  Unoptimised(const Unoptimised&) = delete;
  Unoptimised& operator=(const Unoptimised&) = delete;
  ~Unoptimised();

 private:
  std::string flags_before_;
};

// The check ends early, after a call that is `enough`.
RecordedCheck record_check(const course::Lesson& lesson, course::CheckOptions options,
                           const judge::RecordOptions& record, const CallTest& enough = {});

// The same for a whole program. Its output is its own, and its findings are not printed.
judge::Run record_program(const Watched& request, report::Scene& scene);

}  // namespace lab::cli
