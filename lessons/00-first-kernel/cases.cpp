#include <doctest/doctest.h>

#include "common/elementwise.hpp"

namespace lab::cases::lesson00 {
namespace {

const Function add{"add", "(float const*, float const*, float*, unsigned long)",
                   "void add(const float* a, const float* b, float* sum, std::size_t n)"};

// Quarters, whose sums are exact.
std::vector<float> values(std::size_t n, unsigned round) {
  std::mt19937_64 random = random_for(n, round);
  std::vector<float> chosen(n);
  for (float& value : chosen) value = float(1 + random() % 399) / 4;
  return chosen;
}

void attempt(Worker& worker, std::size_t n) {
  const std::vector<float> left = values(n, 0);
  const std::vector<float> right = values(n, 1);
  const Buffer a = worker.allocate("a", n * sizeof(float));
  const Buffer b = worker.allocate("b", a.bytes);
  const Buffer sum = worker.allocate("sum", a.bytes);
  worker.upload(a, left);
  worker.upload(b, right);
  worker.poison(sum);
  const Call call =
      worker.call(add, {a.address, b.address, sum.address, n}, {.size = n, .inputs = {a, b}});
  const std::vector<float> found = worker.download<float>(sum);
  require_alive(worker, n);
  for (const char* input : {"a", "b"}) require_read_by_kernels(input, call);

  std::vector<float> expected(n);
  std::ranges::transform(left, right, expected.begin(), std::plus{});
  require_elements("sum", expected, found, call, [&](std::size_t at) {
    return Finding{"wrong-answer", "a wrong sum",
                   fmt::format("a[{0}] is {1} and b[{0}] is {2}.", at, left[at], right[at]),
                   "Check that the kernel uses the same index for all three arrays."};
  });
}

}  // namespace

TEST_SUITE("answers/add") {
  TEST_CASE("every element is the sum of two") {
    if (auto finding = grading().learner().why_missing(add)) fail(*finding);
    // 1000 comes early, because it shows a grid that is too small better than no grid at all does.
    try_lengths(
        {256, 1024, 1000, 1, 2, 255, 257, 1025, 3000 + random_for(0, 0)() % 1000, 1'000'003},
        attempt);
  }
}

}  // namespace lab::cases::lesson00
