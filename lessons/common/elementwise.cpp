#include "common/elementwise.hpp"

#include <doctest/doctest.h>

#include "support/text.hpp"

namespace lab::cases {

void require_read_by_kernels(const std::string& input, const Call& call) {
  const auto watched = call.inputs.find(input);
  if (watched == call.inputs.end()) return;  // A card does not say.
  const Use& use = watched->second;
  if (use.written_at) fail(Row::answers, changed_input(input, call.size, use.written_at));
  if (call.host_read_site && use.words_read < call.size)
    fail(Row::answers,
         work_on_host("the work is done on the host", input, call.size, *call.host_read_site));
}

void try_lengths(const std::vector<std::size_t>& lengths,
                 const std::function<void(Worker&, std::size_t)>& attempt) {
  Worker simulated = grading().run_learner(Worker::simulator);
  for (const std::size_t n : lengths) attempt(simulated, n);
  if (!grading().has_faults()) {
    grading().with_card([&](const Card&) {
      Worker real = grading().run_learner(Worker::card);
      attempt(real, lengths.back());
    });
  }
  grading().summarise(fmt::format("{} lengths, {} to {}", lengths.size(), std::ranges::min(lengths),
                                  grouped(std::ranges::max(lengths))));
}

TEST_SUITE("faults/elementwise") {
  TEST_CASE("no memory is kept") {
    for (const Call& call : grading().calls())
      require_no_leak(call, "Call cudaFree after its last use.");
    grading().summarise("no race, stray access, unset value or misused barrier");
  }
}

}  // namespace lab::cases
