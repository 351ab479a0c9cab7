// The estimates of the corpus's kernels, beside what a card took.
#include <fmt/format.h>

#include <future>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/corpus/corpus.hpp"

namespace lab::benchmarks {

bool measure_accuracy(const std::string& lab) {
  std::array<std::vector<CorpusKernel>, 2> sets;
  for (const CorpusKernel& kernel : recorded_kernels())
    sets.at(kernel.is_held_out).push_back(kernel);
  std::future fitted = std::async(std::launch::async, [&] { estimate(sets[0], lab); });
  estimate(sets[1], lab);
  fitted.get();

  fmt::print(
      "| Kernel | Set | Measured µs | Estimated | Off by | Nsight Compute's limit | The lab's "
      "|\n|---|---|---|---|---|---|---|\n");
  const auto name_of = [](const CorpusKernel& kernel) {
    return kernel.is_held_out ? "held out" : "fitted";
  };
  for (const auto& set : sets)
    for (const CorpusKernel& kernel : set)
      fmt::print("| {} | {} | {:.1f} | {:.1f} | {:+.0f}% | {} | {} |\n", kernel.name,
                 name_of(kernel), kernel.us, kernel.estimated_us, 100 * (kernel.ratio() - 1),
                 kernel.limit, kernel.estimated_limit);
  fmt::print(
      "\n| Set | Kernels | Mean error | Worst factor | Limits that agree "
      "|\n|---|---|---|---|---|\n");
  Accuracy accuracy;
  for (const auto& set : sets) {
    accuracy = accuracy_of(set);
    fmt::print("| {} | {} | {:.1f}% | {:.2f} | {} |\n", name_of(set.at(0)), set.size(),
               100 * accuracy.mean_error, accuracy.worst_factor, accuracy.limits_agreeing);
  }
  return accuracy.mean_error <= 0.15 && accuracy.worst_factor <= 2;
}

}  // namespace lab::benchmarks
