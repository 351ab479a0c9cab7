// The estimate against what a card did with kernels that no fitting has seen.
#include "benchmarks/corpus/corpus.hpp"
#include "tests/support.hpp"

namespace lab::tests {

TEST_CASE(
    "the held-out kernels are estimated within 15% on average, and each within a factor of 2") {
  std::vector<benchmarks::CorpusKernel> kernels = benchmarks::recorded_kernels();
  const std::size_t all = kernels.size();
  std::erase_if(kernels, [](const auto& kernel) { return !kernel.is_held_out; });
  REQUIRE(all >= 100);
  REQUIRE(3 * kernels.size() >= all);
  estimate(kernels, lab_program());
  const benchmarks::Accuracy accuracy = accuracy_of(kernels);
  CHECK(accuracy.mean_error <= 0.15);
  CHECK(accuracy.worst_factor <= 2);
  CHECK(accuracy.limits_agreeing >= 20);
}

}  // namespace lab::tests
