#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "common/elementwise.hpp"

namespace lab::cases::lesson15 {
namespace {

const Function find_bins{
    "find_bins", "(int const*, unsigned long, int const*, int*)",
    "void find_bins(const int* values, std::size_t n, const int* edges, int* bins)"};

constexpr std::size_t edge_count = 16;

void attempt(Worker& worker, std::size_t n) {
  std::mt19937_64 random = random_for(n, 0);
  std::vector<int> rising(edge_count);
  int last = 0;
  for (int& edge : rising) edge = last += int(5 + random() % 10);
  // Few enough that many fall on an edge, below the first or above the last.
  std::vector<int> numbers(n);
  for (int& number : numbers) number = int(random() % (last + 20)) - 5;
  numbers[0] = rising[5] + 1;  // The page follows thread 0.

  const Buffer values = worker.allocate("values", n * sizeof(int));
  const Buffer edges = worker.allocate("edges", edge_count * sizeof(int));
  const Buffer bins = worker.allocate("bins", values.bytes);
  worker.upload(values, numbers);
  worker.upload(edges, rising);
  worker.poison(bins);
  Call call = worker.call(find_bins, {values.address, n, edges.address, bins.address},
                          {.size = n, .inputs = {values}, .provisional = true});
  // No tool may be used on a card until the kernel ends, so that comes first.
  std::ranges::stable_partition(call.faults,
                                [](const Finding& fault) { return fault.kind == "timeout"; });
  grading().record(call);
  const std::vector<int> found = worker.download<int>(bins);
  require_alive(worker, n);
  require_read_by_kernels("values", call);

  std::vector<int> expected(n);
  for (std::size_t i = 0; i < n; ++i)
    expected[i] = int(std::ranges::upper_bound(rising, numbers[i]) - rising.begin());
  require_elements("bins", expected, found, call, [&](std::size_t at) {
    return Finding{"wrong-answer", "a value in the wrong bin",
                   fmt::format("values[{}] is {}, and the edges are {}.", at, numbers[at],
                               fmt::join(rising, " ")),
                   call.faults.empty()
                       ? fmt::format("An edge that equals the value counts. To follow the search: "
                                     "./lab trace 15 --line LINE --block {} --thread {}",
                                     at / 256, at % 256)
                       : "The fault below may explain it."};
  });
}

}  // namespace

TEST_SUITE("answers/bins") {
  TEST_CASE("every value is put in its bin") {
    if (auto finding = grading().learner().why_missing(find_bins)) fail(*finding);
    try_lengths({100, 1, 255, 256, 257, 1000 + random_for(0, 0)() % 1000, 100'003}, attempt);
  }
}

}  // namespace lab::cases::lesson15
