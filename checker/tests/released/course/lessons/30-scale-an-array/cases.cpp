#include <doctest/doctest.h>

#include "common/elementwise.hpp"

namespace lab::cases {
namespace {

// Its name, its parameters as `nm -C` prints them, and its declaration for the learner.
const Function scale{"scale", "(float const*, float*, unsigned long)",
                     "void scale(const float* in, float* out, std::size_t n)"};

void attempt(Worker& worker, std::size_t n) {
  // Whole numbers, so that every product is exact.
  std::mt19937_64 random = random_for(n, 0);
  std::vector<float> input(n);
  for (float& value : input) value = float(1 + random() % 999);

  const Buffer in = worker.allocate("in", n * sizeof(float));
  const Buffer out = worker.allocate("out", in.bytes);
  worker.upload(in, input);
  worker.poison(out);
  const Call call = worker.call(scale, {in.address, out.address, n}, {.size = n, .inputs = {in}});
  const std::vector<float> found = worker.download<float>(out);
  require_alive(worker, n);
  require_read_by_kernels("in", call);

  std::vector<float> expected = input;
  for (float& value : expected) value *= 3;
  require_elements("out", expected, found, call, [&](std::size_t at) {
    return Finding{"wrong-answer", "a wrong product", fmt::format("in[{}] is {}.", at, input[at]),
                   "Check that the kernel uses the same index for both arrays."};
  });
}

}  // namespace

TEST_SUITE("answers/30-scale-an-array") {
  TEST_CASE("every element is tripled") {
    if (auto finding = grading().learner().why_missing(scale)) fail(*finding);
    try_lengths({256, 1, 255, 257, 1000, 1'000'003}, attempt);
  }
}

}  // namespace lab::cases
